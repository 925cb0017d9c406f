#pragma once

#include "whimbrel/core/config.h"
#include "whimbrel/sim/fleet.h"

namespace whimbrel::takeoff {

// One step of one vehicle, with positions taken from the goal.
struct Move {
  const Vec3& from_W;
  const BodyState& to;
  bool on_ground;
  bool failed;
  double action_change;  // The squared distance between this action and the last.
};

// Stay on the line, climb at the wanted rate, and move the controls gently.
struct Costs {
  static Costs parse(const Config& config);

  double drift = 30;
  double drift_knee_m = 0.12;  // The cost of less drift than this is quadratic.
  double climb = 1.5;
  double action_change = 0.02;
  double turning = 0.008;
};

double default_reward(const Move& move, const Costs& costs);

// The study's shaping. docs/takeoff.md says which values are its own and which had to be chosen.
double study_reward(const Move& move);

}  // namespace whimbrel::takeoff
