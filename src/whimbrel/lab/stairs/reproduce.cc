// The study's staircase, flown 88 times by each law, and its table of detectors.

#include <fmt/format.h>

#include <algorithm>

#include "whimbrel/lab/stairs/lab.h"
#include "whimbrel/lab/stairs/seeing.h"
#include "whimbrel/lab/storey_plots.h"
#include "whimbrel/lab/text_table.h"

namespace whimbrel::stairs {
namespace {

constexpr int kFlights = 88;
constexpr double kStudyTimeS = 55.97;

struct Flown {
  std::string name;
  Tally tally;
  Series times{.style = Series::Style::kPoints};
  std::vector<Figure> plots;
};

Flown fly_study(const Job& job, const std::string& law, const std::string& name) {
  std::vector<std::string> settings = job.settings;
  settings.push_back("law=" + law);
  Campaign campaign{stairs_lab(),   skill_maker("stairs", job.model, settings),
                    job.scenario,   kFlights,
                    measure_flight, "flying " + name};
  campaign.request.seed = job.seed;
  campaign.request.world = "stairs-study";
  Flown flown{.name = name};
  campaign.watch = [&](int flight, const Scenario& scenario, const Trial& trial) {
    if (flight == 0) flown.plots = storey_plots(scenario, trial, "The first flight by " + name);
    return nullptr;
  };
  flown.tally = fly_campaign(campaign);
  flown.times.name = name;
  for (int flight = 0; flight < kFlights; ++flight) {
    const FlightRecord& record = flown.tally.flights[flight];
    if (record.outcome != Outcome::kReached) continue;
    flown.times.x.push_back(flight);
    flown.times.y.push_back(record.measures.at("take_off_to_landing_s"));
  }
  return flown;
}

void add_result(const Flown& flown, Table& table, Summary& summary) {
  const int reached = flown.tally.count(Outcome::kReached);
  const int collisions = flown.tally.count(Outcome::kCollided);
  nlohmann::ordered_json json = {{"name", "the study's staircase by " + flown.name},
                                 {"outcome", reached == kFlights ? "reached"
                                             : collisions > 0    ? "collided"
                                                                 : "aborted"},
                                 {"flights", kFlights},
                                 {"reached", reached},
                                 {"collisions", collisions},
                                 {"times_s", flown.times.y}};
  std::vector<std::string> row = {flown.name, fmt::format("{} of {}", reached, kFlights),
                                  fmt::to_string(collisions), "-", "-"};
  if (reached > 0) {
    const double mean_s = flown.tally.mean_measures().at("take_off_to_landing_s");
    json["mean_time_s"] = mean_s;
    row[3] = fmt::format("{:.2f}", mean_s);
    row[4] =
        fmt::format("{:.1f} to {:.1f}", std::ranges::min(flown.times.y), std::ranges::max(flown.times.y));
  }
  table.rows.push_back(row);
  summary.json["experiments"].push_back(json);
}

}  // namespace

Summary reproduce(const Job& job) {
  const std::array flights = {fly_study(job, "map", "the default law"),
                              fly_study(job, "steps", "the study's law")};
  Summary summary;
  Table table{"The study's staircase",
              {"flown by", "landed at the top", "collisions", "mean time (s)", "range (s)"},
              {{"the study, as published", fmt::format("{0} of {0}", kFlights), "0",
                fmt::to_string(kStudyTimeS), "-"}}};
  Plot times{"From take-off to landing", "flight", "time (s)"};
  Section paths{"Trajectories"};
  for (const Flown& flown : flights) {
    add_result(flown, table, summary);
    times.series.push_back(flown.times);
    std::ranges::copy(flown.plots, std::back_inserter(paths.figures));
  }
  times.series.push_back(
      {"the study's mean", {0, kFlights - 1}, {kStudyTimeS, kStudyTimeS}, Series::Style::kDashed});
  summary.sections = {{"Flights", {table, times}}, paths};

  const Summary detectors = compare_detectors(job);
  summary.json.update(detectors.json);
  summary.text = as_text(table) + "\n" + detectors.text;
  std::ranges::copy(detectors.sections, std::back_inserter(summary.sections));
  return summary;
}

}  // namespace whimbrel::stairs
