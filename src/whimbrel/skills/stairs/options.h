#pragma once

#include "whimbrel/core/config.h"

namespace whimbrel::stairs {

// What lies under a recipe's `fly:` key. See docs/stairs.md.
struct Options {
  enum class Law { kMap, kSteps };

  static Options read(const Config& config);

  Law law = Law::kMap;
  double speed_m_s = 1;
  double radius_m = 0.22;  // No key: the least that it plans with. The goal gives a larger vehicle's.
  double height_m = 1.15;  // Above the floor, and above the middle of the steps.
  double camera_pitch_deg = 20;
  double min_score = 0.3;  // Of a box that is worth flying towards.
  bool confirm = true;     // Steps that the lidar shows are flown only once the camera has seen them too.
  bool match_scans = true;
};

}  // namespace whimbrel::stairs
