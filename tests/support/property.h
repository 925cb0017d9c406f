#pragma once

// RapidCheck, with the same cases at every run unless RC_PARAMS is set: see docs/testing.md.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdlib>
#include <limits>

#include "whimbrel/core/frames.h"

namespace whimbrel {

inline const int kSeeded = setenv("RC_PARAMS", "seed=1 max_success=200", 0);

// Both ends are included. A failing case shrinks towards `low`.
inline int any_integer(int low, int high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

// One in five is an end or the middle, where mistakes gather.
inline double any_number(double low, double high) {
  const int steps = any_integer(0, 4) == 0 ? 2 : 1'000'000;
  return low + (high - low) * any_integer(0, steps) / steps;
}

// One in four is huge, tiny or no number at all.
inline double any_wild_number(double usual) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::array wild = {1e-300, 1e19, -1e39, 1e153, -1e300, kInfinity, -kInfinity, std::nan("")};
  return any_integer(0, 3) == 0 ? wild.at(any_integer(0, wild.size() - 1)) : any_number(-usual, usual);
}

inline Vec3 any_vector(double most) {
  return {any_number(-most, most), any_number(-most, most), any_number(-most, most)};
}

inline Quat any_rotation() {
  const Vec3 angles = any_vector(kPi);
  return from_roll_pitch_yaw(angles.x(), angles.y() / 2, angles.z());
}

}  // namespace whimbrel
