#pragma once

#include <vector>

#include "whimbrel/skills/altitude/memory.h"

namespace whimbrel::altitude {

// The remembered world along the vehicle's lane, seen from the side. Heights are the world's z.
struct Profile {
  static constexpr int kCellsAside = 2;

  struct Column {
    double ahead_m;
    double top_m;    // Of the highest obstacle that the vehicle is not beneath; -infinity if there is none.
    double floor_m;  // Where the space known to be free ends, going down from the vehicle's height.
    bool seen;       // Whether anything is known of the vehicle's own height here.
  };

  std::vector<Column> columns;
  double ceiling_m;  // The lowest thing straight overhead; +infinity if there is none.

  // Columns more than `reach_m` ahead are left out.
  static Profile along_lane(const Memory& memory, const Vec3& p_RB, double reach_m);
};

}  // namespace whimbrel::altitude
