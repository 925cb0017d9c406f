#include <fmt/format.h>

#include "whimbrel/lab/evaluation.h"
#include "whimbrel/lab/mission/lab.h"

namespace whimbrel::mission {
namespace {

constexpr int kShownFlights = 3;  // And as many failures.

Outcome outcome_named(const std::string& name) {
  for (const Outcome outcome : {Outcome::kReached, Outcome::kCollided, Outcome::kTimeout}) {
    if (name == name_of(outcome)) return outcome;
  }
  return Outcome::kAborted;
}

void add_legs(const Mission& mission, const Tally& tally, Summary& summary) {
  Table table{"By leg", {"leg", "began", "reached", "collisions", "mean time (s)", "mean hand-over (s)"}};
  std::string line = "by leg:";
  for (size_t i = 0; i < mission.legs.size(); ++i) {
    int began = 0;
    int reached = 0;
    int collisions = 0;
    Vec2 times_s = Vec2::Zero();
    for (const FlightRecord& flight : tally.flights) {
      const nlohmann::json& leg = flight.notes[i];
      began += leg["began"] ? 1 : 0;
      collisions += leg["outcome"] == name_of(Outcome::kCollided) ? 1 : 0;
      if (leg["outcome"] == name_of(Outcome::kReached))
        times_s +=
            (Vec2(leg["duration_s"].get<double>(), leg["hand_over_s"].get<double>()) - times_s) / ++reached;
    }
    const std::string& name = mission.legs[i].name;
    table.rows.push_back({name, fmt::to_string(began), fmt::to_string(reached), fmt::to_string(collisions),
                          fmt::format("{:.1f}", times_s[0]), fmt::format("{:.1f}", times_s[1])});
    summary.json["by_leg"][name] = {{"flights", began},
                                    {"reached", reached},
                                    {"collisions", collisions},
                                    {"duration_s", times_s[0]},
                                    {"hand_over_s", times_s[1]}};
    line += fmt::format("  {} {}/{}", name, reached, began);
  }
  summary.text.insert(summary.text.find('\n') + 1, line + "\n");
  std::vector<Figure>& figures = summary.sections.front().figures;
  figures.insert(figures.begin() + 1, table);
}

}  // namespace

Summary evaluate(const Mission& mission, const std::string& typed, const Job& job) {
  ScenarioRequest request = job.scenario;
  request.seed = job.seed;
  const auto setting_of = [&](int flight) {
    ScenarioRequest own = request;
    own.flight = flight;
    return draw_setting(mission, own);
  };
  const auto fly = [&](int flight) {
    const Setting setting = setting_of(flight);
    const Attempt flown = attempt(mission, setting);
    FlightRecord record{outcome_named(flown.result.outcome()), flown.result.reason(), setting.scenario.tags};
    if (record.outcome == Outcome::kReached) record.measures["flight_time_s"] = flown.track.back().time_s;
    for (const FlownLeg& leg : flown.result.legs) {
      record.notes.push_back({{"began", leg.begin_s.has_value()},
                              {"outcome", leg.outcome},
                              {"duration_s", leg.duration_s},
                              {"hand_over_s", leg.hand_over_s}});
    }
    return record;
  };
  const Tally tally = fly_each("flying", flight_count(job, 50), fly, job.journal.get());
  Summary summary = summarise(tally, request, typed, job);
  add_legs(mission, tally, summary);
  if (job.out.empty()) return summary;
  summary.sections.push_back(shown_flights(tally, kShownFlights, kShownFlights, [&](int flight) {
    const FlightRecord& record = tally.flights[flight];
    const Setting setting = setting_of(flight);
    return plots(mission, setting, attempt(mission, setting),
                 fmt::format("Flight {} ({})", flight,
                             record.outcome == Outcome::kReached ? "reached" : record.cause));
  }));
  return summary;
}

}  // namespace whimbrel::mission
