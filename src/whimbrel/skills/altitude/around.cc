#include "whimbrel/skills/altitude/around.h"

#include <algorithm>
#include <cmath>

#include "whimbrel/skills/altitude/over.h"

namespace whimbrel::altitude {
namespace {

constexpr int kMostLanesAside = Memory::kAside - 3;
constexpr double kLongestDetourM = 15;
constexpr double kLookAheadM = 8;
constexpr double kSidewaysMS = 1.2;

bool occupied_at_level(const Memory& memory, int x, int y) {
  const int z = memory.centre().z();
  return memory.occupied(x, y, z - 1) || memory.occupied(x, y, z) || memory.occupied(x, y, z + 1);
}

// How far a lane of this half width stays clear, from just behind the vehicle.
double clear_run_m(const Memory& memory, int lane, int half_width, double reach_m) {
  for (int ahead = -1; Memory::metres(ahead) < reach_m; ++ahead) {
    for (int y = lane - half_width; y <= lane + half_width; ++y) {
      if (occupied_at_level(memory, memory.centre().x() + ahead, y)) return Memory::metres(ahead);
    }
  }
  return reach_m;
}

bool beside_is_clear(const Memory& memory, int side) {
  const int y = memory.centre().y();
  return clear_run_m(memory, y + 2 * side, 0, 0.7) >= 0.7 && clear_run_m(memory, y + 3 * side, 0, 0.7) >= 0.7;
}

}  // namespace

std::optional<Vec2> Sidestepper::steer(const Memory& memory, const Vec3& p_RB, double speed_m_s,
                                       double standoff_m) {
  const int own = memory.centre().y();
  const double reach_m = std::min(kLookAheadM, 1 - p_RB.x());
  const double own_run_m = clear_run_m(memory, own, 1, reach_m);
  const double wanted_m = std::min(reach_m, own_run_m + 3);

  // The best open lane is near the vehicle and the route, and has room on both sides.
  std::optional<int> best;
  double lowest_cost = 0;
  for (const int side : {search_side_, -search_side_}) {
    for (int lane = own; std::abs(lane - own) <= kMostLanesAside; lane += side) {
      if (lane != own && clear_run_m(memory, lane, 0, 0.7) < 0.7) break;
      if (clear_run_m(memory, lane, 1, wanted_m) < wanted_m) continue;
      double cost = 0.4 * std::abs(lane - own) + 0.6 * std::abs(lane) + (side == search_side_ ? 0 : 0.1);
      for (const int half_width : {2, 3}) {
        if (clear_run_m(memory, lane, half_width, wanted_m) < wanted_m) cost += half_width == 2 ? 6 : 3;
      }
      if (!best || cost < lowest_cost) best = lane, lowest_cost = cost;
    }
  }

  const double sideways_m_s = std::min(speed_m_s, kSidewaysMS);
  double forward_m_s = own_run_m < reach_m ? stopping_speed(own_run_m - standoff_m) : speed_m_s;
  if (best) {
    const double offset_m = Memory::metres(*best) - p_RB.y();
    // It keeps slow while it lines up, and near anything that it is passing.
    if (std::abs(offset_m) > 0.5) forward_m_s = std::min(forward_m_s, sideways_m_s);
    if (clear_run_m(memory, own, 4, 4) < 4) forward_m_s = std::min(forward_m_s, sideways_m_s);
    return Vec2(std::min(forward_m_s, speed_m_s), std::clamp(1.5 * offset_m, -sideways_m_s, sideways_m_s));
  }
  if (!beside_is_clear(memory, search_side_) || search_side_ * p_RB.y() > kLongestDetourM) {
    if (tried_both_sides_) return std::nullopt;
    tried_both_sides_ = true;
    search_side_ = -search_side_;
  }
  return Vec2(std::min(forward_m_s, sideways_m_s), search_side_ * sideways_m_s);
}

}  // namespace whimbrel::altitude
