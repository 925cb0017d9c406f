#pragma once

// Flights on anything but the built-in simulator.

#include "whimbrel/cli/fly/simulator.h"

namespace whimbrel {

// Throws InputError if no link knows the URL's scheme.
Connection connect(const VehicleRequest& request);

// The goal as the command line gave it. Only a skill that lifts off by itself can do without a target.
Goal typed_goal(const Route& route, const Needs& needs, Vehicle& vehicle);

// `truth` may be empty; the outcome then rests on the vehicle's own estimate.
Flown fly_linked(Vehicle& vehicle, const std::function<Truth()>& truth, std::shared_ptr<Skill> skill,
                 const Goal& goal, FlightOptions options);
Flown fly_linked(Vehicle& vehicle, const std::function<Truth()>& truth, const std::vector<Leg>& legs,
                 MissionOptions options);

// Where the mission says that the vehicle stands, if it does so without a generated world.
std::vector<double> written_start(const Mission& mission);

// Where the vehicle believes it is or, until it knows, where it was said to be.
std::vector<double> start_of(Vehicle& vehicle, const std::vector<double>& said);

}  // namespace whimbrel
