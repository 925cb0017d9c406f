#pragma once

#include "whimbrel/lab/lab.h"

namespace whimbrel {

const Lab& trail_lab();

namespace trail {

// In a generated forest, its `truth` is the TrailMap.
Scenario draw_scenario(const ScenarioRequest& request, const Needs& needs, double length_m = 300);
Summary collect(const Job& job);
Summary reproduce(const Job& job);

}  // namespace trail
}  // namespace whimbrel
