#pragma once

#include <cmath>

#include "whimbrel/core/frames.h"

namespace whimbrel {

// An ideal camera with square pixels that looks along its x axis.
// Pixel (0, 0) covers [0, 1) x [0, 1) at the top left, so its centre is (0.5, 0.5).
struct Pinhole {
  int width = 640;
  int height = 480;
  double horizontal_fov_rad = kPi / 2;

  double focal_px() const { return 0.5 * width / std::tan(0.5 * horizontal_fov_rad); }
  double vertical_fov_rad() const { return 2 * std::atan(0.5 * height / focal_px()); }

  // The point seen at (u, v) at a depth of one metre along the optical axis.
  Vec3 unproject(double u, double v) const {
    return {1, (0.5 * width - u) / focal_px(), (0.5 * height - v) / focal_px()};
  }

  // The point must be in front of the camera.
  Vec2 project(const Vec3& p_C) const {
    const double scale = focal_px() / p_C.x();
    return {0.5 * width - scale * p_C.y(), 0.5 * height - scale * p_C.z()};
  }
};

}  // namespace whimbrel
