#pragma once

#include "whimbrel/core/config.h"

namespace whimbrel::altitude {

// The recipe's `fly:` key.
struct Options {
  enum class Law {
    kMap,      // Continuous velocity from a memory of predicted depth.
    kClasses,  // The study's: one move for each class.
  };

  Law law = Law::kMap;
  bool pass_around = false;
  bool level_frames = false;  // For a model that was trained on levelled images.
  double decisions_per_s = 10;
  double launch_height_m = 1.5;
  double speed_m_s = 3;  // When the user names none.
  double climb_m_s = 3;
  double descent_m_s = 2;
  double clearance_m = 1.2;  // Above what it flies over.
  double standoff_m = 2.4;   // From what it has yet to climb over.
  double caution = 1;        // How many of the network's own error scales nearer a surface may be.

  std::optional<double> sight_range_m;

  static Options read(const Config& config);
};

}  // namespace whimbrel::altitude
