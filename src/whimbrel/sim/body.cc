#include "whimbrel/sim/body.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "whimbrel/sim/autopilot.h"

namespace whimbrel {
namespace {

constexpr double kTrackStepS = 0.02;
constexpr double kStandingStartM = 0.15;  // A start with its feet this near the surface stands on it.
constexpr double kSteepestFloorRad = radians(35);
constexpr double kGentleSinkMS = 1.5;
constexpr double kGentleSlideMS = 1;
constexpr double kHighestStepM = 0.03;
constexpr double kLookAroundM = 2;
constexpr double kLegsGiveMS2 = 4 * kGravity;  // The legs spread the jolt of a landing over time.

bool can_stand_on(const Scene& scene, const Hit& hit) {
  const Kind kind = scene.world().objects[hit.object].kind;
  return hit.normal_W.z() > std::cos(kSteepestFloorRad) && kind != Kind::kTree && kind != Kind::kPole;
}

bool is_gentle(const BodyState& state, const Vec3& normal_W) {
  return -normal_W.dot(state.velocity_W) < kGentleSinkMS &&
         normal_W.cross(state.velocity_W).norm() < kGentleSlideMS &&
         normal_W.dot(state.X_WB.rotation * Vec3::UnitZ()) > std::cos(kSteepestFloorRad);
}

// The surface under a start, or the ground over one that is buried.
std::optional<Hit> surface_for(const Scene& scene, const Vec3& start_W) {
  const std::optional<Hit> below = scene.cast(start_W + Vec3(0, 0, kStandingStartM), -Vec3::UnitZ(), 1e6);
  if (below) return below;
  std::optional<Hit> above = scene.cast(start_W, Vec3::UnitZ(), 1e6);
  if (!above || scene.world().objects[above->object].kind != Kind::kGround) return std::nullopt;
  above->normal_W *= -1;
  return above;
}

}  // namespace

Body::Body(std::shared_ptr<const Scene> scene, const Pose& start, const Airframe& airframe,
           const WindOptions& wind, Random random)
    : scene_(std::move(scene)), airframe_(airframe), fleet_(airframe, 1), wind_(wind, random) {
  state_.X_WB = {start.position, from_roll_pitch_yaw(0, 0, yaw_of(start.rotation))};
  const std::optional<Hit> surface = surface_for(*scene_, start.position);
  if (surface) ground_z_m_ = surface->point_W.z();
  on_ground_ = surface && start.position.z() - ground_z_m_ < airframe.leg_m + kStandingStartM;
  if (on_ground_) {
    const Vec3& normal = surface->normal_W;
    state_.X_WB.position.z() = ground_z_m_ + airframe.leg_m / std::max(normal.z(), 0.5);
    const Vec3 axis = Vec3::UnitZ().cross(normal);
    state_.X_WB.rotation =
        Quat(1 + normal.z(), axis.x(), axis.y(), axis.z()).normalized() * state_.X_WB.rotation;
  } else {
    trim();
  }
  fleet_.place(0, state_);
  specific_force_B_ = state_.X_WB.rotation.conjugate() * Vec3(0, 0, kGravity);
  track_.push_back({0, state_.X_WB, Vec3::Zero()});
  if (const auto hit = first_touch(state_.X_WB, state_.X_WB)) collision_ = {hit->object, hit->point_W, 0};
}

// Leans and throttles against whatever acceleration the dynamics show, until there is none.
void Body::trim() {
  constexpr double kProbeS = 1e-3;
  const double yaw_rad = yaw_of(state_.X_WB.rotation);
  const Eigen::VectorXd shares = airframe_.mixer().col(0) * static_cast<double>(airframe_.rotors.size());
  fleet_.set_wind(0, wind_.velocity_W());
  Vec3 thrust_W(0, 0, kGravity);
  for (int i = 0; i < 20; ++i) {
    const AttitudeCommand guess = attitude_for(thrust_W, yaw_rad);
    const Eigen::VectorXd speeds = airframe_.hover_speed() * (guess.thrust_over_weight * shares).cwiseSqrt();
    state_.X_WB.rotation = guess.q_WB;
    fleet_.place(0, state_);
    fleet_.spin_rotors(0, {speeds.data(), airframe_.rotors.size()});
    fleet_.step(kProbeS);
    thrust_W -= 0.5 * fleet_.state(0).velocity_W / kProbeS;
  }
}

void Body::step(double step_s, std::span<const double> rotor_speeds) {
  fleet_.command_rotors(0, rotor_speeds);
  advance(step_s);
}

void Body::step(double step_s, const AttitudeCommand& target) {
  fleet_.aim(0, target);
  fleet_.control_attitude(step_s);
  advance(step_s);
}

void Body::advance(double step_s) {
  time_s_ += step_s;
  const Vec3 earlier_velocity_W = state_.velocity_W;
  if (collision_) {
    state_.velocity_W = state_.angular_velocity_B = Vec3::Zero();
  } else {
    move(step_s);
    if (collision_ || time_s_ + 1e-9 >= kTrackStepS * static_cast<double>(track_.size())) {
      track_.push_back({time_s_, state_.X_WB, state_.velocity_W});
    }
  }
  unfelt_velocity_W_ += state_.velocity_W - earlier_velocity_W;
  Vec3 felt_W = unfelt_velocity_W_;
  if ((on_ground_ || collision_) && felt_W.norm() > kLegsGiveMS2 * step_s) {
    felt_W *= kLegsGiveMS2 * step_s / felt_W.norm();
  }
  unfelt_velocity_W_ -= felt_W;
  specific_force_B_ = state_.X_WB.rotation.conjugate() * (felt_W / step_s + Vec3(0, 0, kGravity));
}

void Body::move(double step_s) {
  const BodyState before = state_;
  const Vec3& origin_W = before.X_WB.position;
  const double travel_m = (before.velocity_W.norm() + 100 * step_s) * step_s;  // No less than the truth.
  const bool near = near_something(travel_m);
  const std::optional<Hit> floor = near ? footing(travel_m) : std::nullopt;
  const double feet_m = floor ? floor->normal_W.dot(origin_W - floor->point_W) - airframe_.leg_m : 0;

  // Each step starts from zero, so that single precision loses nothing however far the vehicle has flown.
  fleet_.move_to(0, Vec3::Zero());
  fleet_.set_floor(0, floor ? std::optional(Floor(floor->normal_W, feet_m)) : std::nullopt);
  fleet_.set_wind(0, wind_.velocity_W());
  fleet_.step(step_s);
  state_ = fleet_.state(0);
  state_.X_WB.position += origin_W;
  state_.X_WB.rotation.normalize();
  wind_.advance(step_s, origin_W.z() - ground_z_m_, state_.velocity_W);

  const bool stood = std::exchange(on_ground_, fleet_.on_floor(0));
  if (!near || (stood && on_ground_)) return;
  std::optional<Hit> hit = first_touch(before.X_WB, state_.X_WB);
  if (floor && feet_m > -kHighestStepM && is_gentle(before, floor->normal_W)) {
    // On a slope, or leaning into the wind, one leg takes the weight first and keeps its rotor clear.
    if (hit && hit->normal_W.dot(floor->normal_W) > std::cos(kSteepestFloorRad)) return;
  } else if (on_ground_ && !hit) {
    hit = floor;
  }
  if (!hit) return;
  collision_ = {hit->object, hit->point_W, time_s_};
  state_ = before;
}

// One distance query lets the body fly through the free space that it finds without asking again.
bool Body::near_something(double travel_m) {
  if (on_ground_) return true;
  if (free_travel_m_ < travel_m) {
    const double extent_m = std::max(airframe_.reach_m(), airframe_.leg_m / std::cos(kSteepestFloorRad));
    const double radius_m = extent_m + travel_m + kLookAroundM;
    const std::optional<Hit> hit = scene_->nearest(state_.X_WB.position, radius_m);
    free_travel_m_ = (hit ? hit->distance_m : radius_m) - extent_m;
  }
  free_travel_m_ -= travel_m;
  return free_travel_m_ < 0;
}

std::optional<Hit> Body::footing(double travel_m) const {
  const double reach_m = (airframe_.leg_m + travel_m) / std::cos(kSteepestFloorRad);
  const std::optional<Hit> hit = scene_->cast(state_.X_WB.position, -Vec3::UnitZ(), reach_m);
  return hit && can_stand_on(*scene_, *hit) ? hit : std::nullopt;
}

// The hull is a ball at the hub and one for each rotor, which reaches the rotor's tip and clears the feet.
std::optional<Hit> Body::first_touch(const Pose& from, const Pose& to) const {
  const double radius_m = std::min(airframe_.rotor_radius_m, 0.7 * airframe_.leg_m);
  for (const Rotor& rotor : airframe_.rotors) {
    const Vec2 centre =
        rotor.position_B + (airframe_.rotor_radius_m - radius_m) * rotor.position_B.normalized();
    const Vec3 centre_B(centre.x(), centre.y(), 0);
    if (auto hit = scene_->sweep(from * centre_B, to * centre_B, radius_m)) return hit;
  }
  return scene_->sweep(from.position, to.position, radius_m);
}

double Body::thrust_over_weight() const {
  double sum = 0;
  for (int i = 0; i < std::ssize(airframe_.rotors); ++i) {
    sum += std::pow(fleet_.rotor_speed(0, i) / airframe_.hover_speed(), 2);
  }
  return sum / static_cast<double>(airframe_.rotors.size());
}

double Body::range_down_m(double max_distance_m) const {
  const auto hit = scene_->cast(state_.X_WB.position, state_.X_WB.rotation * -Vec3::UnitZ(), max_distance_m);
  return hit ? hit->distance_m : std::numeric_limits<double>::infinity();
}

}  // namespace whimbrel
