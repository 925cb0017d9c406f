#include "whimbrel/lab/evaluation.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

#include "whimbrel/core/progress.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/skills/registry.h"

namespace whimbrel {

SkillMaker skill_maker(const std::string& skill, const std::string& model,
                       const std::vector<std::string>& settings) {
  auto loaded = std::make_shared<const Model>(model.empty() ? skill : model);
  return [skill, loaded, options = skill_options(*loaded, settings)](const Goal& goal) {
    return make_skill(skill, loaded, goal, options);
  };
}

SkillMaker skill_maker(const std::string& skill, const Job& job) {
  return job.pilot ? job.pilot : skill_maker(skill, job.model, job.settings);
}

int Tally::count(Outcome outcome) const {
  return static_cast<int>(std::ranges::count(flights, outcome, &FlightRecord::outcome));
}

double Tally::success_rate() const { return count(Outcome::kReached) / static_cast<double>(flights.size()); }

double Tally::flown_km() const {
  double sum_m = 0;
  for (const FlightRecord& flight : flights) sum_m += flight.flown_m;
  return sum_m / 1000;
}

Measures Tally::mean_measures() const {
  Measures means;
  for (const FlightRecord& flight : flights) {
    for (const auto& [name, value] : flight.measures) means[name] += value / count(Outcome::kReached);
  }
  return means;
}

Tally fly_each(const std::string& label, int flights, const std::function<FlightRecord(int)>& fly) {
  Tally tally{std::vector<FlightRecord>(flights)};
  Progress progress(label, flights);
  const auto fly_one = [&](int flight) {
    tbb::this_task_arena::isolate([&] { tally.flights[flight] = fly(flight); });
    progress.advance();
  };
  tbb::parallel_for(0, flights, fly_one, tbb::simple_partitioner());
  return tally;
}

Tally fly_campaign(const Campaign& campaign) {
  const Needs needs = campaign.make_skill({})->needs();
  return fly_each(campaign.label, campaign.flights, [&](int flight) {
    ScenarioRequest request = campaign.request;
    request.flight = flight;
    Scenario scenario = campaign.lab.scenario(request, needs);
    if (campaign.adjust) campaign.adjust(scenario);
    const Trial trial = fly_trial(scenario, campaign.make_skill(scenario.goal));
    if (campaign.watch) campaign.watch(flight, scenario, trial);
    const bool measured = trial.outcome == Outcome::kReached && campaign.measure;
    FlightRecord record{trial.outcome, trial.cause, scenario.tags,
                        measured ? campaign.measure(scenario, trial) : Measures{}};
    for (size_t i = 1; i < trial.track.size(); ++i)
      record.flown_m += (trial.track[i].X_WB.position - trial.track[i - 1].X_WB.position).head<2>().norm();
    return record;
  });
}

std::array<double, 2> success_interval(int successes, int trials) {
  constexpr double kZ = 1.959964;
  const double centre = successes + kZ * kZ / 2;
  const double reach =
      kZ * std::sqrt(successes * (1 - static_cast<double>(successes) / trials) + kZ * kZ / 4);
  return {std::max(0.0, (centre - reach) / (trials + kZ * kZ)),
          std::min(1.0, (centre + reach) / (trials + kZ * kZ))};
}

}  // namespace whimbrel
