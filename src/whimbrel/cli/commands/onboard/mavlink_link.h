#pragma once

#include "whimbrel/cli/vehicle_links.h"
#include "whimbrel/link/mavlink/vehicle.h"

namespace whimbrel {

// An autopilot that flies in `options.simulation`, with that simulation's camera and ground truth.
Connection connect_simulated(std::unique_ptr<mavlink::Port> port, mavlink::LinkOptions options,
                             const Needs& needs);

}  // namespace whimbrel
