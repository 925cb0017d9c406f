#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/flight/flight.h"
#include "whimbrel/lab/scenario.h"

namespace whimbrel {

enum class Outcome { kReached, kCollided, kTimeout, kAborted };

const char* name_of(Outcome outcome);

// One simulated flight, judged by ground truth.
struct Trial {
  Outcome outcome = Outcome::kAborted;
  std::string cause;  // Such as "hit a tree" or "no way ahead"; empty if it reached the target.
  std::vector<TrackPoint> track;
  std::optional<Collision> collision;
  double duration_s = 0;  // From the end of the launch, without the landing.
};

std::string cause_of(const Collision& collision, const World& world);

// Makes a collision end the flight, and spares the frames that nobody will look at.
void watch_over(SimVehicle& vehicle, const Scenario& scenario, FlightOptions& options);

Trial judge(const Scenario& scenario, const Body& truth, const FlightResult& result);

// The scenario's timeout holds unless `options` sets a duration of its own.
Trial fly_trial(const Scenario& scenario, std::shared_ptr<Skill> skill,
                FlightOptions options = {.land_at_end = false});

}  // namespace whimbrel
