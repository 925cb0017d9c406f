#pragma once

// Missions in the simulator: their worlds, their flights judged by ground truth, and their pictures.

#include "whimbrel/flight/mission_file.h"
#include "whimbrel/lab/lab.h"
#include "whimbrel/lab/trial.h"

namespace whimbrel::mission {

struct Setting {
  Scenario scenario;  // Its goal is the last leg's, and its camera covers every leg's view.
  Places places;      // The world's own, and "start".
};

// What the request leaves empty comes from the mission's `simulator`.
Setting draw_setting(const Mission& mission, const ScenarioRequest& request);

// What the simulated vehicle has while a skill with these needs flies it.
SimOptions vehicle_for(const Scenario& scenario, const Needs& needs);

struct Attempt {
  std::vector<Leg> legs;
  MissionResult result;
  std::vector<TrackPoint> track;
  std::optional<Collision> collision;
};

// The mission's own limits hold, not those of `options`.
Attempt attempt(const Mission& mission, const Setting& setting, FlightOptions options = {});

// Height against time, and the track of each leg on a map.
std::vector<Figure> plots(const Mission& mission, const Setting& setting, const Attempt& flown,
                          const std::string& title);

// `typed` is how the user named the mission, for the commands that replay failures.
Summary evaluate(const Mission& mission, const std::string& typed, const Job& job);

}  // namespace whimbrel::mission
