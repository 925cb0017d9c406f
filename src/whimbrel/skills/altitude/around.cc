#include "whimbrel/skills/altitude/around.h"

#include <algorithm>
#include <cmath>

#include "whimbrel/skills/altitude/over.h"

namespace whimbrel::altitude {
namespace {

constexpr int kMostLanesAside = Memory::kAside - 3;
constexpr double kLongestDetourM = 15;
constexpr double kLookAheadM = 8;
constexpr double kSidewaysMS = 0.8;
constexpr double kTooNarrowM = 1.1;
constexpr double kPastM = 3;
constexpr int kMostTimesShut = 40;
constexpr int kTimesOpenToBelieve = 10;
constexpr double kNarrowestGapM = 1.6;

bool occupied_at_level(const Memory& memory, int x, int y) {
  const int z = memory.centre().z();
  // The cube above has the sky behind it, so it is the better witness.
  return memory.occupied(x, y, z + 1) || (memory.occupied(x, y, z) && !memory.cleared(x, y, z + 1));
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

// The first stretch of a lane to the side lies outside the camera's view.
bool seen_free(const Memory& memory, int lane, double reach_m) {
  const Memory::Cell& centre = memory.centre();
  for (int ahead = 3 + std::abs(lane - centre.y()); Memory::metres(ahead) < std::min(reach_m, 4.0); ++ahead) {
    if (!memory.free(centre.x() + ahead, lane, centre.z() + 1)) return false;
  }
  return true;
}

bool is_passable(const GapSurveyor::Gap& gap) { return gap.width_m() >= kNarrowestGapM; }

bool beside_is_clear(const Memory& memory, int side) {
  const int y = memory.centre().y();
  return clear_run_m(memory, y + 2 * side, 0, 0.7) >= 0.7 && clear_run_m(memory, y + 3 * side, 0, 0.7) >= 0.7;
}

}  // namespace

void Sidestepper::survey(const DepthBands& bands, const Pinhole& lens, const Pose& X_RC, Memory& memory) {
  surveyor_.see(bands, lens, X_RC);
  const auto& gap = surveyor_.gap();
  if (!gap || !is_passable(*gap)) return;
  const Vec3& eye = X_RC.position;
  // Only the middle is opened, and only as far as the nearer edge and the walls' likely thickness.
  const double middle_m = gap->middle_m();
  const double half_m = std::max(0.5 * gap->width_m() - 0.6, Memory::kCellM);
  memory.clear(
      {Vec3(eye.x() - 1, middle_m - half_m, eye.z()),
       Vec3(std::min(gap->left.x(), gap->right.x()) + 1, middle_m + half_m, eye.z() + Memory::kCellM)});
}

bool Sidestepper::low_thing_ahead(const Memory& memory) {
  const Memory::Cell& centre = memory.centre();
  for (int x = centre.x() - 2; x <= centre.x() + 10; ++x) {
    for (int y = centre.y() - 1; y <= centre.y() + 1; ++y) {
      const bool low = memory.occupied(x, y, centre.z() - 2) || memory.occupied(x, y, centre.z() - 1);
      if (low && !memory.occupied(x, y, centre.z() + 1)) return true;
    }
  }
  return false;
}

std::optional<int> Sidestepper::best_lane(const Memory& memory, double wanted_m, bool rejoining) const {
  const int own = memory.centre().y();
  std::optional<int> best;
  double lowest_cost = 0;
  for (const int side : {search_side_, -search_side_}) {
    for (int lane = own; std::abs(lane - own) <= kMostLanesAside; lane += side) {
      if (lane != own && clear_run_m(memory, lane, 0, 0.7) < 0.7) break;
      if (clear_run_m(memory, lane, 1, wanted_m) < wanted_m || !seen_free(memory, lane, wanted_m)) continue;
      double cost = 0.5 * std::abs(lane - own) + (rejoining ? 0.9 : 0.2) * std::abs(lane) +
                    (side == search_side_ ? 0 : 0.1);
      for (const int half_width : {2, 3})
        cost += 5 * (1 - clear_run_m(memory, lane, half_width, wanted_m) / wanted_m);
      if (!best || cost < lowest_cost) best = lane, lowest_cost = cost;
    }
  }
  return best;
}

std::optional<Vec2> Sidestepper::steer(const Memory& memory, const Vec3& p_RB, double speed_m_s,
                                       double standoff_m) {
  const int own = memory.centre().y();
  const double reach_m = std::clamp(1 - p_RB.x(), Memory::kCellM, kLookAheadM);
  const double own_run_m = clear_run_m(memory, own, 1, reach_m);
  const double slow_m_s = std::min(speed_m_s, kSidewaysMS);
  double forward_m_s =
      std::min(speed_m_s, own_run_m < reach_m ? kBraking.speed_within(own_run_m - standoff_m) : speed_m_s);

  // What it has just passed may really be farther on than it seemed, so it is in no hurry to turn back in.
  if (clear_run_m(memory, own, 4, 1) < 1) passing_at_m_ = p_RB.x();
  if (surveyor_.gap()) passing_at_m_ = std::max(passing_at_m_, surveyor_.gap()->left.x() - 1);
  const bool rejoining = p_RB.x() > std::min(passing_at_m_ + kPastM, -1.0);

  const std::optional<int> lane =
      best_lane(memory, std::min(reach_m, std::max(own_run_m, 1.0) + 3), rejoining);
  double offset_m = Memory::metres(lane.value_or(own)) - p_RB.y();

  // Glare can pass for an opening. So a search ends only at a measured gap, or at a wide way that stays open.
  const bool onwards = (lane.value_or(own) - own) * search_side_ >= 0;
  const bool wide = lane && onwards && clear_run_m(memory, lane.value_or(own), 2, reach_m) >= reach_m;
  times_open_ = wide ? times_open_ + 1 : 0;
  const auto& gap = surveyor_.gap();
  in_gap_ = (searching_ || in_gap_) && gap && is_passable(*gap) && p_RB.x() < gap->left.x();
  searching_ = !in_gap_ && (!lane || (searching_ && times_open_ < kTimesOpenToBelieve));
  if (searching_) return search(memory, p_RB, slow_m_s, own_run_m);
  if (in_gap_) offset_m = gap->middle_m() - p_RB.y();

  if (std::abs(offset_m) > 0.5) {
    forward_m_s = in_gap_ ? 0 : std::min(forward_m_s, slow_m_s);
  } else if (clear_run_m(memory, own, 4, 4) < 4) {
    forward_m_s = own_run_m < std::min(kTooNarrowM, reach_m) ? 0 : slow_m_s;
  }
  if (!in_gap_ && !seen_free(memory, own, reach_m)) forward_m_s = 0;
  return Vec2(forward_m_s, std::clamp(1.2 * offset_m, -slow_m_s, slow_m_s));
}

std::optional<Vec2> Sidestepper::search(const Memory& memory, const Vec3& p_RB, double speed_m_s,
                                        double own_run_m) {
  // Too close to see much, it backs along the way that it came.
  const bool shut = !beside_is_clear(memory, search_side_);
  const double forward_m_s = own_run_m < (shut ? 2 : 1) * kTooNarrowM ? -0.4 * speed_m_s : 0;
  times_shut_ = shut ? times_shut_ + 1 : 0;
  if (times_shut_ > kMostTimesShut || search_side_ * p_RB.y() > kLongestDetourM) {
    if (tried_both_sides_) return std::nullopt;
    tried_both_sides_ = true;
    search_side_ = -search_side_;
    times_shut_ = 0;
  }
  return Vec2(forward_m_s, shut ? 0 : search_side_ * speed_m_s);
}

}  // namespace whimbrel::altitude
