#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "whimbrel/core/vehicle.h"
#include "whimbrel/flight/limits.h"
#include "whimbrel/skills/skill.h"

namespace whimbrel {

enum class Ending {
  kArrived,
  kGaveUp,   // The skill did.
  kStopped,  // By `should_stop`.
  kTimeout,
  kAborted,  // By the supervisor, the pilot or Ctrl-C.
};

struct FlightResult {
  Ending ending = Ending::kAborted;
  std::string reason;     // A few words, such as "camera frozen".
  double duration_s = 0;  // From the end of the launch, without the landing.
  double held_s = 0;      // How long the supervisor held the vehicle against the skill.
};

// One turn of the flight loop. There are at least 25 a second.
struct Tick {
  const Observation& observation;
  std::optional<Command> sent;
  std::string state;  // Such as "flying", "holding: camera frozen" or "landing".
  int leg = 0;        // Of a mission, counted from 1.
};

// The callbacks run on the caller's thread, which is the supervisor's, so they must not block.
struct FlightOptions {
  Limits limits;
  bool land_at_end = true;                         // If false, `fly` returns as soon as the ending is known.
  const std::atomic<bool>* interrupted = nullptr;  // Once set, the vehicle stops and lands.

  std::function<bool()> should_stop;  // Asked at each tick; true ends the flight.
  std::function<void(const Tick&)> on_tick;
  std::function<void(const Observation&, const Decision&)> on_decision;  // As the skill made it.
};

// Checks the flight, launches the vehicle and flies the skill under the supervisor. Before arming it throws
// InputError if the goal breaks a limit, or JobError if the vehicle is not fit to fly.
// A lockstep vehicle is flown on this thread alone, repeatably. For any other, the skill runs on a thread of
// its own, which keeps the skill alive should it hang.
FlightResult fly(Vehicle& vehicle, std::shared_ptr<Skill> skill, const Goal& goal,
                 const FlightOptions& options = {});

// Runs the skill while someone else flies, until stopped or interrupted. Nothing is sent to the vehicle.
FlightResult shadow(Vehicle& vehicle, std::shared_ptr<Skill> skill, const FlightOptions& options);

}  // namespace whimbrel
