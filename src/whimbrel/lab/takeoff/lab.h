#pragma once

#include <vector>

#include "whimbrel/lab/evaluation.h"
#include "whimbrel/lab/takeoff/task.h"

namespace whimbrel {

const Lab& takeoff_lab();

namespace takeoff {

Airframe airframe_of(const ScenarioRequest& request);

Summary train(const Job& job);
Summary evaluate(const Job& job);
Summary reproduce(const Job& job);

// A campaign's flights, with what the take-off measures of each.
struct Flights {
  // Over all the flights, whether or not they reached the goal.
  double quantile(double share, const std::function<double(const Episode&)>& measure) const;
  double drift_quantile_m(double share) const { return quantile(share, &Episode::peak_drift_m); }

  Tally tally;
  std::vector<Episode> episodes;
  std::vector<Vec3> visited_W;  // Points along the first tracks, from the foot of the goal.
};

Campaign campaign_for(const Job& job);
Episode episode_of(const Scenario& scenario, const Trial& trial);
Flights fly_flights(Campaign campaign);

// The autopilot's gains that gave the least drift, found by a search on flights apart from the evaluation's.
AutopilotOptions tune_autopilot(const Campaign& campaign, const AutopilotOptions& start);

// The study's figures: errors and actions by episode, and where the vehicle went.
std::vector<Figure> episode_plots(const std::vector<Episode>& episodes, double decisions_per_s);
std::vector<Figure> heat_maps(const std::vector<Vec3>& visited_W);

}  // namespace takeoff
}  // namespace whimbrel
