#pragma once

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/lab/scenario.h"

namespace whimbrel {

// What one simulated vehicle is, and what it flies in.
inline void declare_scenario(Arguments& arguments, ScenarioRequest& request) {
  arguments.text("--world", request.world, "A kind of generated world, or an SDF file");
  arguments.text("--light", request.light, "One of day, overcast, dusk, night, fog and glare");
  arguments.number("--wind", request.wind_m_s, 0, 40, "The peak gust, m/s");
  arguments.text("--airframe", request.airframe, "iris, x500, crazyflie, bebop, or a vehicle file");
}

}  // namespace whimbrel
