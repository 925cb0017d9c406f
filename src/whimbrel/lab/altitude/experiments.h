#pragma once

// The eleven experiments of "Outdoor Dataset for Flying a UAV at an Appropriate Altitude".
// Each starts at the origin, and its target lies due east.

#include <string>
#include <vector>

#include "whimbrel/core/random.h"
#include "whimbrel/world/world.h"

namespace whimbrel::altitude {

struct Experiment {
  enum class Task { kClimbOver, kDescend, kPassGap };

  int number = 0;
  std::string name;
  Task task = Task::kClimbOver;
  World world;
  double distance_m = 0;
  double start_height_m = 0;  // Zero starts on the ground.
  double tallest_m = 0;

  // The study's own results, where it has them. A world of Gazebo's models has none.
  double their_peak_m = 0;
  double their_final_m = 0;
};

// The gap's edges, north of the route, and the walls' distance along it.
constexpr double kGapLeftM = -3;
constexpr double kGapRightM = -5.2;
constexpr double kWallsAheadM = 7;

std::vector<Experiment> study_experiments(const Random& random);

// The bus, the trees and the school again, with those of Gazebo's models that are on the resource path.
std::vector<Experiment> gazebo_experiments(const Random& random);

}  // namespace whimbrel::altitude
