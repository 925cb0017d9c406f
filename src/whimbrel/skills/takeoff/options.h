#pragma once

#include "whimbrel/core/config.h"

namespace whimbrel::takeoff {

constexpr double kGoalHeightM = 6;
constexpr double kGoalRadiusM = 0.5;
constexpr double kHoldS = 5;

// A recipe's `fly` section.
struct Options {
  enum class Control { kAttitude, kMotors, kDiscrete };

  static Options parse(const Config& config);

  Control control = Control::kAttitude;
  double decisions_per_s = 50;
  double max_tilt_deg = 44;
  double hold_s = kHoldS;
  bool by_autopilot = false;  // Leaves the same flight to the vehicle's own autopilot, as a baseline.

  // Of the vehicle that was trained for. Training fills these in, and only motor control needs them.
  int rotors = 4;
  double hover_speed = 0.7;
};

}  // namespace whimbrel::takeoff
