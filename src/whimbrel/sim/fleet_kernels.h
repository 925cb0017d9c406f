#pragma once

#include "whimbrel/sim/fleet_block.h"

namespace whimbrel {

// Each works on the first `count` vehicles of `blocks`, with the widest SIMD that this processor has.
void step_dynamics(const FleetLayout& layout, FleetBlock* blocks, int count, float step_s);
void step_attitude_control(const FleetLayout& layout, FleetBlock* blocks, int count, float step_s);

}  // namespace whimbrel
