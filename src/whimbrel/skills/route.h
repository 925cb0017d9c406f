#pragma once

#include "whimbrel/core/frames.h"

namespace whimbrel {

// The frame R has its origin at the target, x along the line from the start, y to its left, and the world's
// z. So x is negative until the vehicle is there.
inline Pose route_frame(const Pose& X_WB, const Vec2& target_W) {
  const Vec2 line = target_W - X_WB.position.head<2>();
  const double yaw_rad = line.norm() > 0.5 ? yaw_towards(line) : yaw_of(X_WB.rotation);
  return {{target_W.x(), target_W.y(), 0}, from_roll_pitch_yaw(0, 0, yaw_rad)};
}

}  // namespace whimbrel
