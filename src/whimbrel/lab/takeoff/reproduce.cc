#include <fmt/format.h>

#include <algorithm>

#include "whimbrel/lab/takeoff/lab.h"
#include "whimbrel/lab/text_table.h"

namespace whimbrel::takeoff {
namespace {

// The study's figures are read off plots of its last episodes, so a few outliers do not count against ours.
constexpr double kShare = 0.95;

struct Experiment {
  const char* name;
  const char* unit;
  double study;
  std::function<double(const Episode&)> measure;
};

}  // namespace

Summary reproduce(const Job& job) {
  const Campaign campaign = campaign_for(job);
  const double decisions_per_s = campaign.make_skill({})->needs().decisions_per_s;
  const Flights flights = fly_flights(campaign);
  const std::vector<Experiment> experiments = {
      {"position error", "m of peak drift", 1, &Episode::peak_drift_m},
      {"attitude error", "rad at the end", 0.5,
       [](const Episode& episode) { return roll_pitch_yaw(episode.last.rotation).cwiseAbs().maxCoeff(); }},
      {"action count", "tenths of a second to the goal", 50,
       [](const Episode& episode) { return 10 * episode.arrival_s.value_or(episode.time_s + 20); }},
  };

  Summary summary{{{"flights", campaign.flights},
                   {"success_rate", flights.tally.success_rate()},
                   {"collisions", flights.tally.count(Outcome::kCollided)}}};
  Table table{"The study's figures and ours",
              {"experiment", "unit", "study", "our median", "our 95th percentile", "outcome"}};
  for (const Experiment& experiment : experiments) {
    const double median = flights.quantile(0.5, experiment.measure);
    const double ours = flights.quantile(kShare, experiment.measure);
    const char* outcome = ours <= experiment.study ? "reached" : "missed";
    table.rows.push_back({experiment.name, experiment.unit, fmt::to_string(experiment.study),
                          fmt::format("{:.3g}", median), fmt::format("{:.3g}", ours), outcome});
    summary.json["experiments"].push_back({{"name", experiment.name},
                                           {"outcome", outcome},
                                           {"study", experiment.study},
                                           {"median", median},
                                           {"p95", ours}});
  }
  const std::string held = fmt::format(
      "{} of {} take-offs in unseen gusts held the goal for 5 s; {} crashed.",
      flights.tally.count(Outcome::kReached), campaign.flights, flights.tally.count(Outcome::kCollided));
  summary.text = as_text(table) + "\n" + held;
  summary.sections = {{"Results", {table, Paragraph{held}}},
                      {"Where it flew", heat_maps(flights.visited_W)},
                      {"Each test flight", episode_plots(flights.episodes, decisions_per_s)}};
  return summary;
}

}  // namespace whimbrel::takeoff
