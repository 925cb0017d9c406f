#pragma once

// What comes before and after the skill flies.

#include <optional>
#include <string>

#include "whimbrel/flight/flight.h"

namespace whimbrel {

inline bool is_interrupted(const FlightOptions& options) {
  return options.interrupted != nullptr && *options.interrupted;
}

// Waits for working sensors and settles the limits. Throws if the flight must not begin.
Envelope check_before_arming(Vehicle& vehicle, const Needs& needs, const Goal& goal,
                             const FlightOptions& options);

// Throws the vehicle's refusal if it is still on the ground. Returns the reason if it failed in the air.
std::optional<std::string> launch(Vehicle& vehicle, const Needs& needs, const FlightOptions& options);

// Returns once the vehicle is down or someone else is in charge. A failure is added to the result's reason.
void land(Vehicle& vehicle, const FlightOptions& options, FlightResult& result);

}  // namespace whimbrel
