#pragma once

#include "whimbrel/lab/lab.h"

namespace whimbrel {

const Lab& altitude_lab();

namespace altitude {

Scenario draw_scenario(const ScenarioRequest& request, const Needs& needs);
Summary collect(const Job& job);
Summary reproduce(const Job& job);

// A camera with flaws of its own, as no two real ones are alike.
CameraOptions draw_camera(const Pinhole& lens, Random random);

// The simulated vehicle that scenarios and experiments share, in still air.
SimOptions vehicle_for(const Needs& needs, const Random& random);

}  // namespace altitude
}  // namespace whimbrel
