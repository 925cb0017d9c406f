#pragma once

// The world W is east-north-up. The body B and the camera C are forward-left-up. Units are SI.
// X_WB is the body's pose in the world, q_WB its rotation, and p_W a point in world coordinates.

#include <Eigen/Geometry>
#include <cmath>
#include <numbers>

namespace whimbrel {

using Vec2 = Eigen::Vector2d;
using Vec3 = Eigen::Vector3d;
using Quat = Eigen::Quaterniond;

constexpr double kPi = std::numbers::pi;
constexpr double kGravity = 9.80665;

constexpr double radians(double angle_deg) { return angle_deg * kPi / 180; }
constexpr double degrees(double angle_rad) { return angle_rad * 180 / kPi; }

// The same direction, within [-pi, pi].
double wrap_angle(double angle_rad);

// As in SDF: about the fixed x, y and z axes in turn. Positive pitch lowers the nose; zero yaw faces east.
Quat from_roll_pitch_yaw(double roll_rad, double pitch_rad, double yaw_rad);
Vec3 roll_pitch_yaw(const Quat& q_WB);
double yaw_of(const Quat& q_WB);

// The yaw that faces along a direction, and the level direction of unit length that a yaw faces.
inline double yaw_towards(const Vec2& direction) { return std::atan2(direction.y(), direction.x()); }
inline Vec2 direction_of(double yaw_rad) { return {std::cos(yaw_rad), std::sin(yaw_rad)}; }

// The angle between the body's up and the world's.
double tilt_of(const Quat& q_WB);

struct Pose {
  Vec3 position = Vec3::Zero();
  Quat rotation = Quat::Identity();

  Vec3 operator*(const Vec3& point) const;
  Pose operator*(const Pose& child) const;
  Pose inverse() const;
};

Pose interpolate(const Pose& from, const Pose& to, double fraction);

}  // namespace whimbrel
