#include "whimbrel/skills/avoid/pilot.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace whimbrel::avoid {
namespace {

constexpr int kFirstLooks = 3;  // It takes this many to believe in an object.
constexpr double kBlindStop_s = 0.35;
constexpr double kBlindGiveUp_s = 4;
constexpr double kPatience_s = 10;
constexpr double kArrived_m = 0.25;
constexpr double kNearEnough_m = 0.7;  // For a target that is too near to an object.
constexpr double kClimb_m_s = 1;
constexpr double kUnseenClimb_m_s = 0.5;    // Steeper than the camera looks.
constexpr double kAcceleration_m_s2 = 2.5;  // More would tilt the camera off the way ahead.
constexpr double kHardBraking_m_s2 = 5;
constexpr double kLookAside_rad = radians(70);

// From which it stops before it leaves the corridor.
double corridor_speed_m_s(const Eigen::AlignedBox3d& bounds_R, const Vec3& p_R, const Vec3& direction_R) {
  double speed_m_s = std::numeric_limits<double>::max();
  for (int axis = 0; axis < 3; ++axis) {
    const double share = direction_R[axis];
    const double room_m = share > 0 ? bounds_R.max()[axis] - p_R[axis] : p_R[axis] - bounds_R.min()[axis];
    if (share != 0) speed_m_s = std::min(speed_m_s, kBraking.speed_within(room_m, 0.15) / std::abs(share));
  }
  return speed_m_s;
}

const char* status_of(const Vec3& direction_R, double share_of_cruise) {
  if (direction_R.z() > 0.15) return "climbing";
  if (direction_R.z() < -0.15) return "descending";
  if (std::abs(direction_R.y()) > 0.2) return direction_R.y() > 0 ? "going left" : "going right";
  return share_of_cruise < 0.7 ? "slowing" : "cruising";
}

}  // namespace

Pilot::Pilot(const Observation& first, const Goal& goal, const Options& options)
    : options_(options),
      cruise_m_s_(goal.speed_m_s),
      corridor_(first, goal, options),
      yaw_rad_(yaw_of(corridor_.X_WR().rotation.conjugate() * first.estimate->X_WB.rotation)),
      commanded_s_(first.time_s),
      seen_s_(first.time_s),
      nearest_m_(std::numeric_limits<double>::max()),
      progress_s_(first.time_s) {
  corridor_.update(first);
}

std::vector<Placement> Pilot::see(const Observation& observation, const std::vector<Detection>& detections) {
  const Frame& frame = *observation.frame;
  Camera camera{frame.time_s, frame.lens, corridor_.X_WR().inverse() * frame.X_WC};
  if (camera_) {
    camera.turn_rad_s = camera.X_RC.rotation.angularDistance(camera_->X_RC.rotation) /
                        std::max(camera.time_s - camera_->time_s, 0.01);
  }
  camera_ = camera;
  seen_s_ = observation.time_s;
  ++frames_seen_;
  if (!frame.depth_m.empty()) {
    Eigen::AlignedBox3d keep_R = corridor_.bounds_R();
    const Vec3 margin(1 + options_.radius_m, 0.5 + options_.radius_m, 0.5);
    keep_R = {keep_R.min() - margin, keep_R.max() + margin};
    keep_R.min().x() = camera.X_RC.position.x() - 4;
    surfaces_.update(camera, frame.depth_m, keep_R);
  }
  return tracker_.update(camera, detections, frame.depth_m, corridor_.floor_m());
}

// It flies at full speed only well inside the newest frame, and not at all outside it.
double Pilot::share_in_view(const Vec3& direction_R) const {
  if (direction_R.head<2>().norm() < 0.1) return 1;
  const double off_rad =
      std::abs(wrap_angle(yaw_towards(direction_R.head<2>()) - yaw_of(camera_->X_RC.rotation)));
  return std::clamp((0.85 - off_rad / (camera_->lens.horizontal_fov_rad / 2)) / 0.4, 0.0, 1.0);
}

Decision Pilot::command(const Vec3& wanted_R, double now_s, std::string status) {
  const double step_s = std::clamp(now_s - std::exchange(commanded_s_, now_s), 0.01, 0.25);
  const Vec3 change_R = wanted_R - velocity_R_;
  const double too_fast_m_s = -change_R.dot(velocity_R_.normalized());
  const double most_m_s2 =
      std::lerp(kAcceleration_m_s2, kHardBraking_m_s2, std::clamp(too_fast_m_s - 0.4, 0.0, 1.0));
  velocity_R_ += std::min(change_R.norm(), step_s * most_m_s2) * change_R.normalized();
  const Quat& q_WR = corridor_.X_WR().rotation;
  return {.command = VelocityCommand{q_WR * velocity_R_, wrap_angle(yaw_of(q_WR) + yaw_rad_)},
          .status = std::move(status)};
}

Decision Pilot::look_again(const SecondLook::Step& step, const Steering& steering, const Vec3& p_R,
                           double now_s) {
  const Vec3 leg_R = step.go_to_R.value_or(corridor_.target_R()) - p_R;
  if (leg_R.head<2>().norm() > 0.1) yaw_rad_ = yaw_towards(leg_R.head<2>());
  if (!step.go_to_R) return command(Vec3::Zero(), now_s, "looking again");
  const Vec3 direction_R = leg_R.normalized();
  const double most_m_s = std::min(cruise_m_s_, kUnseenClimb_m_s) * share_in_view(direction_R);
  const double speed_m_s = std::min(most_m_s, steering.safe_speed_m_s(p_R, direction_R, 1, cruise_m_s_));
  return command(speed_m_s * direction_R, now_s, "going back to look again");
}

Decision Pilot::steer(const Observation& observation) {
  const double now_s = observation.time_s;
  corridor_.update(observation);
  const Pose X_RW = corridor_.X_WR().inverse();
  const Vec3 p_R = X_RW * observation.estimate->X_WB.position;
  const Vec3 measured_R = X_RW.rotation * observation.estimate->velocity_W;
  // The supervisor may have held the vehicle meanwhile.
  if (now_s - commanded_s_ > 0.5) velocity_R_ = measured_R;

  const double left_m = (corridor_.target_R() - p_R).norm();
  if (left_m < nearest_m_ - std::min(0.3, 2 * cruise_m_s_))
    std::tie(nearest_m_, progress_s_) = std::pair(left_m, now_s);
  const double stalled_s = now_s - progress_s_;
  if (left_m < kArrived_m || (left_m < kNearEnough_m && stalled_s > 3))
    return {.state = Decision::State::kArrived, .status = "arrived"};
  if (now_s - seen_s_ > kBlindGiveUp_s)
    return {.state = Decision::State::kGaveUp, .status = "the camera shows nothing"};
  if (stalled_s > kPatience_s + 2 * options_.lane_m / std::min(cruise_m_s_, 1.0) &&
      !second_look_.begin(p_R, now_s))
    return {.state = Decision::State::kGaveUp, .status = "no way past within the corridor"};
  const std::optional<SecondLook::Step> again = second_look_.follow(p_R, now_s);
  if (again) progress_s_ = now_s;
  if (frames_seen_ < kFirstLooks || now_s - seen_s_ > kBlindStop_s)
    return command(Vec3::Zero(), now_s, "looking");

  Hazards hazards(corridor_.bounds_R(), p_R, options_);
  hazards.add_tracks(tracker_.tracks(), corridor_.floor_m());
  hazards.add_points(surfaces_.points_R());
  const Steering steering(hazards, corridor_, stalled_s > 3);
  if (again) return look_again(*again, steering, p_R, now_s);

  // A command takes effect from where the vehicle will be by then.
  const Vec3 soon_R = p_R + 0.15 * measured_R;
  const Vec3 leg_R = steering.aim_R(soon_R, velocity_R_, yaw_rad_) - soon_R;
  const Vec3 direction_R = leg_R.normalized();
  double speed_m_s = steering.safe_speed_m_s(soon_R, direction_R, left_m, cruise_m_s_);
  if (measured_R.norm() > 0.5) {
    const Vec3 curve_R = (measured_R.normalized() + direction_R).normalized();
    speed_m_s = std::min(speed_m_s, steering.safe_speed_m_s(soon_R, curve_R, left_m, cruise_m_s_));
  }
  if (speed_m_s < 0.3 * std::min(cruise_m_s_, 1.0) && stalled_s > 2) {
    // Other edges of what blocks it may show that thing to be smaller than it seemed.
    yaw_rad_ = yaw_towards(leg_R.head<2>()) + kLookAside_rad * std::sin(1.2 * (stalled_s - 2));
    return command(Vec3::Zero(), now_s, "looking for a way");
  }
  const bool steep = std::abs(direction_R.z()) > std::sin(0.4 * camera_->lens.vertical_fov_rad());
  speed_m_s = std::min({speed_m_s, cruise_m_s_ * share_in_view(direction_R), 1.5 * left_m,
                        std::sqrt(kAcceleration_m_s2 * left_m),
                        (steep ? kUnseenClimb_m_s : kClimb_m_s) / std::max(std::abs(direction_R.z()), 1e-3)});
  speed_m_s = std::min(speed_m_s, corridor_speed_m_s(corridor_.bounds_R(), p_R, direction_R));
  if (leg_R.head<2>().norm() > 0.3 || share_in_view(direction_R) < 1)
    yaw_rad_ += 0.6 * wrap_angle(yaw_towards(leg_R.head<2>()) - yaw_rad_);
  return command(speed_m_s * direction_R, now_s, status_of(direction_R, speed_m_s / cruise_m_s_));
}

}  // namespace whimbrel::avoid
