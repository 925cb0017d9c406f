#pragma once

// Skills flown one after another, in one flight.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/flight/flight.h"
#include "whimbrel/flight/mission_result.h"

namespace whimbrel {

struct Leg {
  std::string name;
  std::string source;  // Where the user wrote it, for messages.
  std::shared_ptr<Skill> skill;
  Goal goal;
  Limits limits;

  // Where the hand-over before it leaves the vehicle.
  std::optional<double> start_z_m;  // Otherwise as high as it is, or as the skill would launch to.
  std::optional<Vec2> face_W;       // Otherwise the target.
};

struct MissionOptions {
  FlightOptions flight;  // Its limits hold for the whole mission.

  // Both run on the supervisor's thread. `equip` makes the vehicle's sensors serve a skill. Before arming it
  // is called for every leg, and may throw; after that it must be quick.
  std::function<void(const Needs&)> equip;
  std::function<void(size_t)> on_leg;  // As its hand-over begins, with its index.
};

// Waits for each leg's sensors in turn, and returns the limits that each would keep. Throws InputError if a
// leg breaks a limit, or JobError if the vehicle is not fit to fly it.
std::vector<Envelope> check_mission(Vehicle& vehicle, const std::vector<Leg>& legs,
                                    const MissionOptions& options);

// A line for each leg, each after a line break.
std::string describe(const std::vector<Leg>& legs, const std::vector<Envelope>& envelopes);

// Checks the whole mission, launches, and flies each leg under a supervisor with that leg's needs and limits.
// The first leg that does not arrive ends it, as it would a flight.
MissionResult fly_mission(Vehicle& vehicle, const std::vector<Leg>& legs, const MissionOptions& options);

}  // namespace whimbrel
