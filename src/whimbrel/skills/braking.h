#pragma once

#include <algorithm>
#include <cmath>

namespace whimbrel {

struct Braking {
  // The speed from which the vehicle slows to `final_m_s` within `room_m`.
  double speed_within(double room_m, double final_m_s = 0) const {
    const double lag_m_s = m_s2 * reaction_s;
    return std::sqrt(std::pow(final_m_s + lag_m_s, 2) + 2 * m_s2 * std::max(room_m, 0.0)) - lag_m_s;
  }

  double m_s2 = 0;
  double reaction_s = 0.35;
};

}  // namespace whimbrel
