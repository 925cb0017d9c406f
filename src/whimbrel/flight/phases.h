#pragma once

// The phases of a flight, which `fly` and `fly_mission` put together.

#include <optional>
#include <string>

#include "whimbrel/flight/flight.h"

namespace whimbrel {

inline bool is_interrupted(const FlightOptions& options) {
  return options.interrupted != nullptr && *options.interrupted;
}

// Returns the first observation that the skill could fly by. Throws JobError if none comes.
Observation await_sensors(Vehicle& vehicle, const Needs& needs, const FlightOptions& options);

// Throws JobError if there is too little charge to begin with.
void check_battery(const Observation& start, const Envelope& envelope);

// Waits for working sensors and settles the limits. Throws if the flight must not begin.
Envelope check_before_arming(Vehicle& vehicle, const Needs& needs, const Goal& goal,
                             const FlightOptions& options);

// Throws the vehicle's refusal if it is still on the ground. Returns the reason if it failed in the air.
std::optional<std::string> launch(Vehicle& vehicle, const Needs& needs, const FlightOptions& options);

// The time for which one skill has the vehicle.
struct Stage {
  std::shared_ptr<Skill> skill;
  Envelope envelope;
  std::optional<std::string> failure;  // If set, it only stops and lands, for this reason.
  bool last = true;                    // If not, arriving leaves the vehicle holding in the air.
};

FlightResult fly_stage(Vehicle& vehicle, const Stage& stage, const FlightOptions& options);

// Returns once the vehicle is down or someone else is in charge. A failure is added to the result's reason.
void land(Vehicle& vehicle, const FlightOptions& options, FlightResult& result);

}  // namespace whimbrel
