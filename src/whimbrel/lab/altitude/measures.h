#pragma once

#include "whimbrel/lab/evaluation.h"

namespace whimbrel::altitude {

// `ground_speed_share`: the route's length over the time from the end of the launch, as a share of the speed
// asked for. `height_above_safe_path_m`: the mean, over distance, of the height above the lowest safe path,
// which runs 1 m over everything within 1 m ahead or behind and 0.6 m to either side.
Measures measure_flight(const Scenario& scenario, const Trial& trial);

}  // namespace whimbrel::altitude
