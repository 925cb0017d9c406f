#include "whimbrel/flight/limits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace whimbrel {
namespace {

constexpr double kBraking_m_s2 = 2;
constexpr double kEscaped_m = 10;
constexpr double kEscapedIndoors_m = 3;
constexpr double kSpeedTolerance_m_s = 3;
constexpr double kTiltTolerance_rad = radians(20);
constexpr double kStill_m_s = 0.05;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

double room_in_circle_m(const Vec2& from_centre, double radius_m, const Vec2& heading) {
  const double outward = from_centre.dot(heading);
  // A vehicle that is outside already may go any way that leads no further out.
  const double inside = std::max(radius_m * radius_m - from_centre.squaredNorm(), 0.0);
  return std::sqrt(outward * outward + inside) - outward;
}

// How far the vehicle can go along `heading` before it leaves a fence.
double room_to_fence_m(const Envelope& envelope, const Vec3& p_W, const Vec2& heading) {
  return std::min(
      room_in_circle_m((p_W - envelope.departure.position_W).head<2>(), envelope.distance_m, heading),
      room_in_circle_m(p_W.head<2>() - envelope.origin_W, envelope.range_m, heading));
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
  return std::max({(p_W - departure.position_W).head<2>().norm() - distance_m,
                   (p_W.head<2>() - origin_W).norm() - range_m, p_W.z() - ceiling_z_m,
                   -room_to_floor_m(*this, p_W)}) > (indoors ? kEscapedIndoors_m : kEscaped_m);
}

std::string Envelope::describe() const {
  const std::string floor = floor_z_m ? fmt::format(" above z = {:.0f} m,", *floor_z_m) : "";
  return fmt::format("within {:.0f} m of the start,{} below z = {:.0f} m and under {:.1f} m/s", distance_m,
                     floor, ceiling_z_m, speed_m_s);
}

}  // namespace whimbrel
