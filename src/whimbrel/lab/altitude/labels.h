#pragma once

#include <array>

#include "whimbrel/sim/camera.h"

namespace whimbrel::altitude {

enum Label { kNoObstacle, kObstacle, kHorizon };
constexpr std::array kClassNames = {"no_obstacle", "obstacle", "horizon"};

// The classes are about level flight on the camera's heading, however the camera is tilted.
struct LabelRules {
  double obstacle_m = 3;   // Something in the vehicle's way is this near.
  double too_high_m = 20;  // The camera is this far above everything in the next 30 m.
};

// What the classes are decided by.
struct Geometry {
  double obstacle_m;         // How far ahead the nearest thing in the way is; +infinity if none is in view.
  double narrow_obstacle_m;  // The same for a way half as wide and tall,
  double wide_obstacle_m;    // and for one twice so.
  double above_m;            // The camera's height over the tallest thing ahead.

  Label label(const LabelRules& rules) const;

  // Whether the class would be the same with every distance, and the vehicle's way, half or twice as large.
  bool clear_cut(const LabelRules& rules) const;
};

// `frame` is the view from X_WC through `lens`.
Geometry measure_geometry(const Scene& scene, const Pose& X_WC, const Pinhole& lens, const Rendering& frame);

// The nearest depth in each cell, so that a thin pole counts, and no deeper than `range_m`. The grid lies
// over the view of a camera L with the same lens; where the real camera C saw nothing of it, it is zero.
cv::Mat nearest_depth_grid(const cv::Mat& depth_m, double horizontal_fov_rad, const Quat& q_LC, cv::Size grid,
                           double range_m);

}  // namespace whimbrel::altitude
