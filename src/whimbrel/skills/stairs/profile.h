#pragma once

#include <functional>

#include "whimbrel/skills/stairs/sweep.h"

namespace whimbrel::stairs {

// A run of ground as steep as stairs, with the straight line that fits it.
struct Flight {
  Vec3 near;
  Vec3 far;

  double rise_m() const { return far.z() - near.z(); }
  double slope_rad() const { return std::atan2(std::abs(rise_m()), (far - near).head<2>().norm()); }
};

// The ground that one could walk along, from under the vehicle outwards, in one half of a scan.
struct Profile {
  static constexpr double kSpacingM = 0.1;

  enum class End {
    kUnknown,  // Hidden, out of range, or at a wall.
    kBrink,    // There is lower ground beyond. Stairs that lead down look so from afar.
    kCliff,    // It was seen from so near that steps would have shown.
  };

  std::vector<Vec3> ground;  // Evenly spaced. Over a flight it follows the fitted line, not the steps.
  std::vector<Flight> flights;
  End end = End::kUnknown;
};

// The height of what is right under the lidar, if that answered.
std::optional<double> ground_below(const Sweep& sweep);

// What there is reason to expect of ground that gives the lidar no return.
struct Expectation {
  bool descent = false;
  std::function<bool(const Vec3& from, const Vec2& direction)> leads_up;
};

// `side` is 1 for ahead and -1 for behind.
Profile trace_ground(const Sweep& sweep, double ground_z_m, int side, const Expectation& expected);

}  // namespace whimbrel::stairs
