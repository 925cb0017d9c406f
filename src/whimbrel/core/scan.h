#pragma once

#include <algorithm>
#include <limits>

#include "whimbrel/core/observation.h"

namespace whimbrel {

// The median of the returns within three degrees of an angle; +infinity if there are none.
inline double distance_towards(const Scan& scan, double angle_rad) {
  std::vector<float> returns_m;
  for (const Scan::Beam& beam : scan.beams) {
    if (std::isfinite(beam.distance_m) && std::abs(wrap_angle(beam.angle_rad - angle_rad)) <= radians(3))
      returns_m.push_back(beam.distance_m);
  }
  if (returns_m.empty()) return std::numeric_limits<double>::infinity();
  const auto middle = returns_m.begin() + std::ssize(returns_m) / 2;
  std::ranges::nth_element(returns_m, middle);
  return *middle;
}

}  // namespace whimbrel
