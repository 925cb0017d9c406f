#pragma once

#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/config.h"

namespace whimbrel::avoid {

// The recipe's `fly:` key. Heights are above the floor.
struct Options {
  double speed_m_s = 2;
  double launch_height_m = 1.1;

  // A detector sees no walls or ceiling, so the vehicle's centre keeps within this corridor.
  double lane_m = 2.3;  // To either side of the straight line.
  double lowest_m = 0.8;
  double highest_m = 2.2;

  double radius_m = 0.4;     // To the tips of its rotors. It covers every shipped vehicle.
  double clearance_m = 0.6;  // What it would like between itself and an object.

  double frames_per_s = 30;  // The camera's.
  int one_frame_in = 3;
  std::optional<double> fov_rad;  // Replaces the model's.
  double min_score = 0.3;
  std::vector<std::string> classes;  // Those to avoid; empty for all.
  std::string environment = "auto";  // Which of a set of models to use; or "none", or one's name.

  static Options read(const Config& config);
};

}  // namespace whimbrel::avoid
