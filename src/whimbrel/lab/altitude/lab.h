#pragma once

#include "whimbrel/lab/collection.h"
#include "whimbrel/lab/lab.h"

namespace whimbrel {

const Lab& altitude_lab();

namespace altitude {

Scenario draw_scenario(const ScenarioRequest& request, const Needs& needs);
Summary collect(const Job& job);
Summary reproduce(const Job& job);

// The simulated vehicle that scenarios and experiments share, in still air.
SimOptions vehicle_for(const Needs& needs, const Random& random);

}  // namespace altitude
}  // namespace whimbrel
