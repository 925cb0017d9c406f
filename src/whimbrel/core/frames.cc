#include "whimbrel/core/frames.h"

#include <algorithm>
#include <cmath>

namespace whimbrel {

double wrap_angle(double angle_rad) { return std::remainder(angle_rad, 2 * kPi); }

Quat from_roll_pitch_yaw(double roll_rad, double pitch_rad, double yaw_rad) {
  return Eigen::AngleAxisd(yaw_rad, Vec3::UnitZ()) * Eigen::AngleAxisd(pitch_rad, Vec3::UnitY()) *
         Eigen::AngleAxisd(roll_rad, Vec3::UnitX());
}

Vec3 roll_pitch_yaw(const Quat& q_WB) {
  const Eigen::Matrix3d R_WB = q_WB.toRotationMatrix();
  // With the nose straight up or down, roll and yaw turn about one axis, and yaw takes it all.
  if (R_WB.col(0).head<2>().squaredNorm() < 1e-16)
    return {0, std::copysign(kPi / 2, -R_WB(2, 0)), std::atan2(-R_WB(0, 1), R_WB(1, 1))};
  return {std::atan2(R_WB(2, 1), R_WB(2, 2)), std::asin(std::clamp(-R_WB(2, 0), -1.0, 1.0)),
          std::atan2(R_WB(1, 0), R_WB(0, 0))};
}

double yaw_of(const Quat& q_WB) { return roll_pitch_yaw(q_WB).z(); }

double tilt_of(const Quat& q_WB) { return std::acos(std::clamp((q_WB * Vec3::UnitZ()).z(), -1.0, 1.0)); }

Vec3 Pose::operator*(const Vec3& point) const { return position + rotation * point; }

Pose Pose::operator*(const Pose& child) const { return {*this * child.position, rotation * child.rotation}; }

Pose Pose::inverse() const { return {rotation.conjugate() * -position, rotation.conjugate()}; }

Pose interpolate(const Pose& from, const Pose& to, double fraction) {
  return {from.position + fraction * (to.position - from.position),
          from.rotation.slerp(fraction, to.rotation)};
}

}  // namespace whimbrel
