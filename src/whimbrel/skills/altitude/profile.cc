#include "whimbrel/skills/altitude/profile.h"

#include <algorithm>
#include <limits>

namespace whimbrel::altitude {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kBehindM = 1.2;
constexpr double kOverheadM = 0.7;  // A column this near is over the rotors.
constexpr int kLevelCells = 1;      // Cubes within this many of the vehicle's height are in its way.

template <class Test>
bool any_in_lane(const Memory& memory, int cells_aside, const Test& test) {
  for (int y = memory.centre().y() - cells_aside; y <= memory.centre().y() + cells_aside; ++y) {
    if (test(y)) return true;
  }
  return false;
}

}  // namespace

Profile Profile::along_lane(const Memory& memory, const Vec3& p_RB, double reach_m) {
  const Memory::Cell& centre = memory.centre();
  Profile profile{{}, kInfinity};
  for (int x = centre.x() - Memory::kBehind; x <= centre.x() + Memory::kAhead; ++x) {
    Column column{Memory::metres(x) - p_RB.x(), -kInfinity, p_RB.z(), false};
    if (column.ahead_m < -kBehindM || column.ahead_m > reach_m) continue;
    const auto occupied = [&](int z) {
      return any_in_lane(memory, kCellsAside, [&](int y) { return memory.occupied(x, y, z); });
    };
    const auto free = [&](int z) {
      return !any_in_lane(memory, kCellsAside - 1, [&](int y) { return !memory.free(x, y, z); });
    };

    // What the vehicle has come alongside or beneath can no longer be climbed over.
    const bool here = column.ahead_m < kOverheadM;
    for (int z = centre.z() + (here ? -kLevelCells : Memory::kAbove); z >= centre.z() - Memory::kBelow; --z) {
      if (!occupied(z)) continue;
      column.top_m = Memory::metres(z);
      break;
    }
    column.seen = memory.free(x, centre.y(), centre.z()) || column.top_m > p_RB.z() - Memory::kCellM;
    for (int z = centre.z() - 1; z >= centre.z() - Memory::kBelow && free(z); --z) {
      column.floor_m = Memory::metres(z - 1);
    }
    for (int z = centre.z() + kLevelCells + 1; here && column.ahead_m > -kOverheadM && z <= centre.z() + 10;
         ++z) {
      if (any_in_lane(memory, 1, [&](int y) { return memory.occupied(x, y, z); })) {
        profile.ceiling_m = std::min(profile.ceiling_m, Memory::metres(z));
      }
    }
    profile.columns.push_back(column);
  }
  return profile;
}

}  // namespace whimbrel::altitude
