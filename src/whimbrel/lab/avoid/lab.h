#pragma once

#include "whimbrel/lab/evaluation.h"

namespace whimbrel {

const Lab& avoid_lab();

namespace avoid {

// A course of cardboard boxes in a generated room or yard, or the user's route in a world of their own.
Scenario draw_scenario(const ScenarioRequest& request, const Needs& needs);

Measures measure_flight(const Scenario& scenario, const Trial& trial);
Summary reproduce(const Job& job);

}  // namespace avoid
}  // namespace whimbrel
