#pragma once

#include <optional>

#include "whimbrel/skills/altitude/memory.h"

namespace whimbrel::altitude {

// Steers round obstacles at a steady height, by changing lanes beside the route.
class Sidestepper {
 public:
  // The level velocity in the route's frame, or nothing if the way round is shut or too long.
  std::optional<Vec2> steer(const Memory& memory, const Vec3& p_RB, double speed_m_s, double standoff_m);

 private:
  int search_side_ = -1;  // Like the study, it tries the right first.
  bool tried_both_sides_ = false;
};

}  // namespace whimbrel::altitude
