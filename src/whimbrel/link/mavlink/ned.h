#pragma once

// The autopilots' frames: a north-east-down world and a forward-right-down body.

#include <array>

#include "whimbrel/core/frames.h"

namespace whimbrel::mavlink {

struct Ned {
  double north = 0;
  double east = 0;
  double down = 0;
};

struct Frd {
  double forward = 0;
  double right = 0;
  double down = 0;
};

// The forward-right-down body's rotation in the north-east-down world: w, x, y, z.
struct NedAttitude {
  std::array<double, 4> q = {1, 0, 0, 0};
};

inline Ned to_ned(const Vec3& v_W) { return {v_W.y(), v_W.x(), -v_W.z()}; }
inline Vec3 from_ned(const Ned& v) { return {v.east, v.north, -v.down}; }
inline Frd to_frd(const Vec3& v_B) { return {v_B.x(), -v_B.y(), -v_B.z()}; }
inline Vec3 from_frd(const Frd& v) { return {v.forward, -v.right, -v.down}; }

// A heading runs clockwise from north, a yaw anticlockwise from east.
inline double heading_of(double yaw_rad) { return wrap_angle(kPi / 2 - yaw_rad); }

// Each change of frame is a half turn, so the same product converts either way.
inline Quat swap_frames(const Quat& q) {
  return Quat(0, std::numbers::sqrt2 / 2, std::numbers::sqrt2 / 2, 0) * q * Quat(0, -1, 0, 0);
}

inline NedAttitude to_ned(const Quat& q_WB) {
  const Quat q = swap_frames(q_WB).normalized();
  return {{q.w(), q.x(), q.y(), q.z()}};
}

inline Quat from_ned(const NedAttitude& attitude) {
  const auto& [w, x, y, z] = attitude.q;
  return swap_frames(Quat(w, x, y, z)).normalized();
}

inline NedAttitude ned_attitude(double roll_rad, double pitch_rad, double heading_rad) {
  const Quat q = from_roll_pitch_yaw(roll_rad, pitch_rad, heading_rad);
  return {{q.w(), q.x(), q.y(), q.z()}};
}

}  // namespace whimbrel::mavlink
