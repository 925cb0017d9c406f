#pragma once

#include "whimbrel/core/config.h"

namespace whimbrel::trail {

// The recipe's `fly:` key.
struct Options {
  enum class Law {
    kWays,     // From the measured course of the trail, its ground and what lies across it.
    kClasses,  // The study's: from the three probabilities alone.
  };

  Law law = Law::kWays;
  bool level_frames = false;  // For a model that was trained on levelled images.
  double frame_aspect = 0;    // The camera's width over its height, if not that of the model's input.
  double decisions_per_s = 10;
  double speed_m_s = 3;  // When the user names none.
  double height_m = 1.4;
  bool use_range = true;  // Whether to heed a forward range sensor.

  static Options read(const Config& config);
};

}  // namespace whimbrel::trail
