#include <fmt/format.h>

#include <mutex>

#include "whimbrel/lab/evaluation.h"
#include "whimbrel/lab/mission/lab.h"

namespace whimbrel::mission {
namespace {

constexpr size_t kShownFlights = 3;  // And as many failures.

Outcome outcome_named(const std::string& name) {
  for (const Outcome outcome : {Outcome::kReached, Outcome::kCollided, Outcome::kTimeout}) {
    if (name == name_of(outcome)) return outcome;
  }
  return Outcome::kAborted;
}

void add_legs(const Mission& mission, const std::vector<MissionResult>& results, Summary& summary) {
  Table table{"By leg", {"leg", "began", "reached", "collisions", "mean time (s)", "mean hand-over (s)"}};
  std::string line = "by leg:";
  for (size_t i = 0; i < mission.legs.size(); ++i) {
    int began = 0;
    int reached = 0;
    int collisions = 0;
    Vec2 times_s = Vec2::Zero();
    for (const MissionResult& result : results) {
      const FlownLeg& leg = result.legs[i];
      began += leg.begin_s ? 1 : 0;
      collisions += leg.outcome == name_of(Outcome::kCollided) ? 1 : 0;
      if (leg.reached()) times_s += (Vec2(leg.duration_s, leg.hand_over_s) - times_s) / ++reached;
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

// The first few flights, and the first few failures. Those found later make way for them.
class Exhibits {
 public:
  void offer(int flight, bool reached, const std::function<std::vector<Figure>()>& draw) {
    const std::scoped_lock lock(mutex_);
    auto& shown = reached ? successes_ : failures_;
    if (shown.size() == kShownFlights && flight > shown.rbegin()->first) return;
    shown[flight] = draw();
    if (shown.size() > kShownFlights) shown.erase(shown.rbegin()->first);
  }

  Section section() const {
    Section section{"Flights"};
    for (const auto* shown : {&successes_, &failures_}) {
      for (const auto& [flight, figures] : *shown)
        section.figures.insert(section.figures.end(), figures.begin(), figures.end());
    }
    return section;
  }

 private:
  std::mutex mutex_;
  std::map<int, std::vector<Figure>> successes_;
  std::map<int, std::vector<Figure>> failures_;
};

}  // namespace

Summary evaluate(const Mission& mission, const std::string& typed, const Job& job) {
  std::vector<MissionResult> results(job.flights.value_or(50));
  Exhibits exhibits;
  const Tally tally = fly_each("flying", static_cast<int>(results.size()), [&](int flight) {
    ScenarioRequest request = job.scenario;
    request.seed = job.seed;
    request.flight = flight;
    const Setting setting = draw_setting(mission, request);
    const Attempt flown = attempt(mission, setting);
    results[flight] = flown.result;
    FlightRecord record{outcome_named(flown.result.outcome()), flown.result.reason(), setting.scenario.tags};
    const bool reached = record.outcome == Outcome::kReached;
    if (reached) record.measures["flight_time_s"] = flown.track.back().time_s;
    const auto draw = [&] {
      return plots(mission, setting, flown,
                   fmt::format("Flight {} ({})", flight, reached ? "reached" : record.cause));
    };
    if (!job.out.empty()) exhibits.offer(flight, reached, draw);
    return record;
  });
  ScenarioRequest request = job.scenario;
  request.seed = job.seed;
  Summary summary = summarise(tally, request, typed, job);
  add_legs(mission, results, summary);
  if (!job.out.empty()) summary.sections.push_back(exhibits.section());
  return summary;
}

}  // namespace whimbrel::mission
