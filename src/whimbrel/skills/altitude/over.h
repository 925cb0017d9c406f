#pragma once

#include "whimbrel/skills/altitude/options.h"
#include "whimbrel/skills/altitude/profile.h"
#include "whimbrel/skills/braking.h"

namespace whimbrel::altitude {

// What a profile allows. Heights are the world's z.
struct Allowance {
  double climb_to_m;    // It must climb if it is below this.
  double descend_to_m;  // Known obstacles let it come down to this,
  double seen_to_m;     // and the way down has been seen to be free as far as this.
  double speed_m_s;     // The fastest that still clears everything ahead; negative to back away.
  double highest_m;     // Set by what is overhead.
};

Allowance allowance_over(const Profile& profile, double height_m, double speed_m_s, const Options& options);

inline constexpr Braking kBraking{3};

}  // namespace whimbrel::altitude
