#include "whimbrel/skills/altitude/over.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace whimbrel::altitude {
namespace {

constexpr double kTooCloseM = 1.3;
constexpr double kSeenFromM = 1.2;
constexpr double kBackingMS = 0.7;
constexpr double kHeadroomM = 1;

// It does not dip into a gap that it would have to climb out of more steeply than this.
constexpr double kDipSlope = 0.15;

// Distances may be too long, so plans count on only a share of them, and of the climb rate.
constexpr double kLevelShare = 0.45;
constexpr double kRoomShare = 0.6;
constexpr double kClimbShare = 0.3;

}  // namespace

Allowance allowance_over(const Profile& profile, double height_m, double speed_m_s, const Options& options) {
  constexpr double kNone = -std::numeric_limits<double>::infinity();
  Allowance allowance{kNone, kNone, kNone, speed_m_s, profile.ceiling_m - kHeadroomM};
  const double climb_slope = kClimbShare * std::min(options.climb_m_s / speed_m_s, 1.0);
  const double lead_m = options.standoff_m + 0.6 * speed_m_s;
  for (const Profile::Column& column : profile.columns) {
    // A tree's tip looks like a whole tree far off, so it comes level with a top long before it seems to need
    // to.
    const auto needed_m = [&](double slope) {
      const double clear_m = options.clearance_m - slope * std::max(column.ahead_m - lead_m, 0.0);
      const double level_m =
          0.5 * options.clearance_m - slope * std::max(kLevelShare * column.ahead_m - lead_m, 0.0);
      return column.top_m + std::max(clear_m, level_m);
    };
    allowance.climb_to_m = std::max(allowance.climb_to_m, needed_m(climb_slope));
    allowance.descend_to_m = std::max(allowance.descend_to_m, needed_m(std::min(kDipSlope, climb_slope)));
    if (column.ahead_m > -0.5 && column.ahead_m < 1 + 0.5 * speed_m_s) {
      allowance.seen_to_m = std::max(allowance.seen_to_m, column.floor_m + options.clearance_m);
    }

    // It must be able to stop short of the first place that it has not seen.
    if (!column.seen && column.ahead_m > kSeenFromM) {
      allowance.speed_m_s = std::min(
          allowance.speed_m_s, 1.5 * kBraking.speed_within(column.ahead_m - kSeenFromM - Memory::kCellM));
    }

    const double to_climb_m = column.top_m + 0.5 * options.clearance_m - height_m;
    if (to_climb_m <= 0 || column.ahead_m < 0.3) continue;
    const double room_m = kRoomShare * std::max(column.ahead_m - options.standoff_m, 0.0);
    const double in_time_m_s = room_m / (to_climb_m / options.climb_m_s + kBraking.reaction_s);
    // Just above its top, the rest of the clearance is gained on the move.
    const double creep_m_s = std::max(0.0, 1.5 * (1 - to_climb_m / (0.5 * options.clearance_m)));
    allowance.speed_m_s =
        std::min(allowance.speed_m_s, creep_m_s + std::min(in_time_m_s, 1.5 * kBraking.speed_within(room_m)));
    if (column.ahead_m < kTooCloseM && column.top_m > height_m) allowance.speed_m_s = -kBackingMS;
  }
  // Trapped beneath something, it goes back the way it came.
  if (allowance.climb_to_m > allowance.highest_m && allowance.speed_m_s < 0.3)
    allowance.speed_m_s = -kBackingMS;
  return allowance;
}

}  // namespace whimbrel::altitude
