#include "whimbrel/skills/altitude/over.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace whimbrel::altitude {
namespace {

constexpr double kBrakingMS2 = 3;
constexpr double kReactionS = 0.35;
constexpr double kTooCloseM = 1.3;
constexpr double kSeenFromM = 1.2;
constexpr double kBackingMS = 0.7;
constexpr double kHeadroomM = 1;

// It does not dip into a gap that it would have to climb out of more steeply than this.
constexpr double kDipSlope = 0.25;

}  // namespace

double stopping_speed(double distance_m) {
  const double lost = kBrakingMS2 * kReactionS;
  return std::sqrt(lost * lost + 2 * kBrakingMS2 * std::max(distance_m, 0.0)) - lost;
}

Allowance allowance_over(const Profile& profile, double height_m, double speed_m_s, const Options& options) {
  constexpr double kNone = -std::numeric_limits<double>::infinity();
  Allowance allowance{kNone, kNone, kNone, speed_m_s, profile.ceiling_m - kHeadroomM};
  // Planning on half the climb rate leaves the other half for what turns out to be higher or nearer.
  const double climb_slope = std::min(0.5 * options.climb_m_s / speed_m_s, 0.6);
  const double lead_m = options.standoff_m + 0.6 * speed_m_s;
  for (const Profile::Column& column : profile.columns) {
    const double needed_m = column.top_m + options.clearance_m;
    const double beyond_m = std::max(column.ahead_m - lead_m, 0.0);
    allowance.climb_to_m = std::max(allowance.climb_to_m, needed_m - climb_slope * beyond_m);
    allowance.descend_to_m =
        std::max(allowance.descend_to_m, needed_m - std::min(kDipSlope, climb_slope) * beyond_m);
    if (column.ahead_m > -0.5 && column.ahead_m < 1 + 0.5 * speed_m_s) {
      allowance.seen_to_m = std::max(allowance.seen_to_m, column.floor_m + options.clearance_m);
    }

    // It must be able to stop short of the first place that it has not seen.
    if (!column.seen && column.ahead_m > kSeenFromM) {
      allowance.speed_m_s =
          std::min(allowance.speed_m_s, 1.5 * stopping_speed(column.ahead_m - kSeenFromM - Memory::kCellM));
    }

    const double to_climb_m = column.top_m + 0.5 * options.clearance_m - height_m;
    if (to_climb_m <= 0 || column.ahead_m < 0.3) continue;
    const double room_m = std::max(column.ahead_m - options.standoff_m, 0.0);
    const double in_time_m_s = room_m / (to_climb_m / options.climb_m_s + kReactionS);
    // Just above its top, the rest of the clearance is gained on the move.
    const double creep_m_s = std::max(0.0, 1.5 * (1 - to_climb_m / (0.5 * options.clearance_m)));
    allowance.speed_m_s =
        std::min(allowance.speed_m_s, creep_m_s + std::min(in_time_m_s, 1.5 * stopping_speed(room_m)));
    if (column.ahead_m < kTooCloseM && column.top_m > height_m) allowance.speed_m_s = -kBackingMS;
  }
  // Trapped beneath something, it goes back the way it came.
  if (allowance.climb_to_m > allowance.highest_m && allowance.speed_m_s < 0.3)
    allowance.speed_m_s = -kBackingMS;
  return allowance;
}

}  // namespace whimbrel::altitude
