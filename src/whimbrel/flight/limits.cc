#include "whimbrel/flight/limits.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

// Beyond these, a real flight is more likely a typing mistake than a plan, so the user must name the limit.
struct RealCaps {
  double speed_m_s;
  double climb_m_s;
  double descent_m_s;
  double tilt_deg;
  double distance_m;
};
constexpr RealCaps kOutdoors{10, 5, 2.5, 45, 1000};
constexpr RealCaps kIndoors{3, 1.5, 1, 25, 150};

constexpr double kUsualCeiling_m = 120;
constexpr double kStorey_m = 4;  // Indoors, how far it may stray above and below the start and the target.
constexpr double kFenceMargin_m = 50;
constexpr double kIndoorFenceMargin_m = 30;
constexpr double kBraking_m_s2 = 2;
constexpr double kNoRoom_m = 0.5;
constexpr double kEscaped_m = 10;
constexpr double kEscapedIndoors_m = 3;
constexpr double kSpeedTolerance_m_s = 3;
constexpr double kTiltTolerance_rad = radians(20);
constexpr double kStill_m_s = 0.05;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

void require_within(double asked, double limit, const char* what, const char* unit, const char* option) {
  if (asked <= limit) return;
  throw InputError("{} is {:.1f} {}, but the limit allows {:.1f} {}; change it, or raise {}", what, asked,
                   unit, limit, unit, option);
}

// How far the vehicle can go along `heading` before it leaves the fence.
double room_to_fence_m(const Envelope& envelope, const Vec3& p_W, const Vec2& heading) {
  const Vec2 from_home = (p_W - envelope.home_W).head<2>();
  const double outward = from_home.dot(heading);
  const double inside = envelope.distance_m * envelope.distance_m - from_home.squaredNorm();
  if (inside < 0) return outward < 0 ? kInfinity : 0;
  return std::sqrt(outward * outward + inside) - outward;
}

double room_to_floor_m(const Envelope& envelope, const Vec3& p_W) {
  return p_W.z() - envelope.floor_z_m.value_or(-kInfinity);
}

// The speed from which the vehicle stops within `room_m`. The linear part ends the approach without
// overshoot.
double stoppable_m_s(double room_m) {
  room_m = std::max(room_m, 0.0);
  return std::min(room_m, std::sqrt(2 * kBraking_m_s2 * room_m));
}

double share_allowed(double speed, double limit) {
  return speed > std::max(limit, kStill_m_s) ? limit / speed : 1;
}

double share_fence_allows(const Envelope& envelope, const Vec3& p_W, const Vec3& velocity_W) {
  const Vec2 level = velocity_W.head<2>();
  return std::min(
      {share_allowed(level.norm(), stoppable_m_s(room_to_fence_m(envelope, p_W, level.normalized()))),
       share_allowed(velocity_W.z(), stoppable_m_s(envelope.ceiling_z_m - p_W.z())),
       share_allowed(-velocity_W.z(), stoppable_m_s(room_to_floor_m(envelope, p_W)))});
}

Quat tilted_at_most(const Quat& q_WB, double limit_rad) {
  const double excess_rad = tilt_of(q_WB) - limit_rad;
  if (excess_rad <= 0) return q_WB;
  const Vec3 axis = Vec3::UnitZ().cross(q_WB * Vec3::UnitZ());
  return Eigen::AngleAxisd(-excess_rad, axis.norm() > 1e-9 ? axis.normalized() : Vec3::UnitX()) * q_WB;
}

}  // namespace

Envelope Envelope::plan(const Limits& limits, const Observation& start, const Goal& goal, const Needs& needs,
                        bool simulated) {
  const Vec3 home_W = start.estimate->X_WB.position;
  const double ground_z_m = start.airborne ? 0 : home_W.z();
  const double first_z_m = home_W.z() + (start.airborne ? 0 : needs.launch_height_m);
  const double top_z_m = std::max(first_z_m, goal.target_height_m.value_or(first_z_m));
  const double range_m = (goal.target_W - home_W.head<2>()).norm();
  const double path_m = range_m + std::abs(top_z_m - ground_z_m);
  const auto if_real = [&](double cap) { return simulated ? kInfinity : cap; };
  const RealCaps& caps = needs.indoors ? kIndoors : kOutdoors;
  const double bottom_z_m = std::min(home_W.z(), goal.target_height_m.value_or(home_W.z()));
  const double outdoor_ceiling_z_m =
      simulated ? top_z_m + kUsualCeiling_m : std::max(ground_z_m + kUsualCeiling_m, first_z_m + 5);
  const double usual_ceiling_z_m = needs.indoors ? top_z_m + kStorey_m : outdoor_ceiling_z_m;
  const double margin_m = needs.indoors ? kIndoorFenceMargin_m : kFenceMargin_m;

  Envelope envelope{
      .simulated = simulated,
      .indoors = needs.indoors,
      .home_W = home_W,
      .speed_m_s = limits.speed_m_s.value_or(std::clamp(1.25 * goal.speed_m_s, 2.0, if_real(caps.speed_m_s))),
      .climb_m_s =
          limits.climb_m_s.value_or(std::min(std::max(goal.speed_m_s, 4.0), if_real(caps.climb_m_s))),
      .descent_m_s =
          limits.descent_m_s.value_or(simulated ? std::max(goal.speed_m_s, 4.0) : caps.descent_m_s),
      .tilt_rad = limits.tilt_rad.value_or(radians(simulated ? 60 : caps.tilt_deg)),
      .ceiling_z_m = limits.ceiling_m ? ground_z_m + *limits.ceiling_m : usual_ceiling_z_m,
      .distance_m = limits.distance_m.value_or(std::min(range_m + margin_m, if_real(caps.distance_m))),
      .duration_s = limits.duration_s.value_or(300 + 5 * path_m / goal.speed_m_s),
      .battery_fraction = limits.battery_fraction};

  if (needs.indoors) envelope.floor_z_m = bottom_z_m - kStorey_m;
  if (limits.floor_m) envelope.floor_z_m = ground_z_m - *limits.floor_m;

  // People who know autopilots are used to a z that points down. Only a skill that sees the floor with a
  // lidar has any business below the take-off point.
  if (!simulated && !needs.lidar && goal.target_height_m.value_or(kInfinity) < ground_z_m + kNoRoom_m) {
    throw InputError(
        "the target's height, {} m, is not above the take-off point; z is up, so give a greater one, or just "
        "X,Y",
        *goal.target_height_m);
  }
  require_within(goal.speed_m_s, envelope.speed_m_s, "the speed", "m/s", "--max-speed");
  require_within(range_m, envelope.distance_m - 2 * kNoRoom_m, "the distance from the vehicle to the target",
                 "m", "--max-distance");
  require_within(top_z_m - ground_z_m, envelope.ceiling_z_m - ground_z_m - 2 * kNoRoom_m,
                 "the height of the start or the target", "m", "--ceiling");
  if (limits.floor_m) {
    require_within(ground_z_m - bottom_z_m, *limits.floor_m - kNoRoom_m,
                   "the depth of the start or the target", "m", "--floor");
  }
  return envelope;
}

Command Envelope::restrain(const Command& command, const Estimate& estimate) const {
  Command restrained = command;
  if (auto* velocity = std::get_if<VelocityCommand>(&restrained)) {
    // Cutting the climb alone would bend the path into the obstacle that the skill means to clear.
    Vec3& v_W = velocity->velocity_W;
    v_W *= std::min({share_allowed(v_W.head<2>().norm(), speed_m_s), share_allowed(v_W.z(), climb_m_s),
                     share_allowed(-v_W.z(), descent_m_s),
                     share_fence_allows(*this, estimate.X_WB.position, v_W)});
  } else if (auto* attitude = std::get_if<AttitudeCommand>(&restrained)) {
    attitude->q_WB = tilted_at_most(attitude->q_WB.normalized(), tilt_rad);
    // With no thrust at all, an autopilot may take it that it has landed.
    attitude->thrust_over_weight = std::clamp(attitude->thrust_over_weight, 0.1, 4.0);
  } else {
    for (double& speed : std::get<MotorCommand>(restrained).speeds) speed = std::clamp(speed, 0.0, 1.0);
  }
  return restrained;
}

bool Envelope::blocks(const Command& command, const Estimate& estimate) const {
  const Vec3& p_W = estimate.X_WB.position;
  const auto* velocity = std::get_if<VelocityCommand>(&command);
  if (velocity == nullptr) return share_fence_allows(*this, p_W, estimate.velocity_W) < 1;
  const Vec2 level = velocity->velocity_W.head<2>();
  return (level.norm() > kStill_m_s && room_to_fence_m(*this, p_W, level.normalized()) < kNoRoom_m) ||
         (velocity->velocity_W.z() > kStill_m_s && ceiling_z_m - p_W.z() < kNoRoom_m) ||
         (velocity->velocity_W.z() < -kStill_m_s && room_to_floor_m(*this, p_W) < kNoRoom_m);
}

bool Envelope::exceeded_by(const Estimate& estimate) const {
  const Vec3& v_W = estimate.velocity_W;
  const double excess_m_s =
      std::max({v_W.head<2>().norm() - speed_m_s, v_W.z() - climb_m_s, -v_W.z() - descent_m_s});
  return excess_m_s > kSpeedTolerance_m_s || tilt_of(estimate.X_WB.rotation) > tilt_rad + kTiltTolerance_rad;
}

bool Envelope::escaped_by(const Estimate& estimate) const {
  const Vec3& p_W = estimate.X_WB.position;
  return std::max({(p_W - home_W).head<2>().norm() - distance_m, p_W.z() - ceiling_z_m,
                   -room_to_floor_m(*this, p_W)}) > (indoors ? kEscapedIndoors_m : kEscaped_m);
}

std::string Envelope::describe() const {
  const std::string floor = floor_z_m ? fmt::format(" above z = {:.0f} m,", *floor_z_m) : "";
  return fmt::format("within {:.0f} m of the start,{} below z = {:.0f} m and under {:.1f} m/s", distance_m,
                     floor, ceiling_z_m, speed_m_s);
}

}  // namespace whimbrel
