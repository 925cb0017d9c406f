#pragma once

#include "whimbrel/lab/evaluation.h"

namespace whimbrel {

const Lab& stairs_lab();

namespace stairs {

// In a generated building, even flights go up and odd ones down. Its `truth` is the `Building`.
Scenario draw_scenario(const ScenarioRequest& request, const Needs& needs);

// The time from take-off to landing, the least room around the rotors, and how far from the target it landed.
Measures measure_flight(const Scenario& scenario, const Trial& trial);

Summary reproduce(const Job& job);

}  // namespace stairs
}  // namespace whimbrel
