#include "whimbrel/lab/evaluation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <sstream>

#include "whimbrel/cluster/deal.h"
#include "whimbrel/cluster/ranks.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/data/cbor_list.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/lab/journal.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/skills/registry.h"

namespace whimbrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FlightRecord, outcome, cause, tags, measures, flown_m, notes)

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

int flight_count(const Job& job, int usual) {
  job.recipe["eval"].allow_keys({"flights"});
  job.recipe["eval"].read("flights", usual, 1, 1'000'000);
  return job.flights.value_or(usual);
}

Tally fly_each(const std::string& label, int flights, const std::function<FlightRecord(int)>& fly,
               Journal* journal) {
  std::map<int, std::string> flown =
      journal != nullptr ? journal->next_stage() : std::map<int, std::string>();
  if (!flown.empty()) log_info(fmt::format("resuming: {} of {} flights are flown", flown.size(), flights));
  std::vector<int> missing;
  std::ranges::copy_if(std::views::iota(0, flights), std::back_inserter(missing),
                       [&](int flight) { return !flown.contains(flight); });
  Progress progress(label, flights, flown.size());
  const auto fly_one = [&](int flight) {
    std::string record;
    append_cbor(fly(flight), record);
    return record;
  };
  cluster::deal(missing, fly_one, [&](int flight, std::string record) {
    if (journal != nullptr) journal->keep(flight, record);
    flown[flight] = std::move(record);
    progress.advance();
  });

  std::string records;
  for (const auto& [flight, record] : flown) records += record;
  std::istringstream stream(cluster::broadcast(std::move(records)));
  Tally tally{std::vector<FlightRecord>(flights)};
  for (FlightRecord& record : tally.flights) record = next_cbor(stream);
  return tally;
}

Tally fly_campaign(const Campaign& campaign) {
  const Needs needs = campaign.make_skill({})->needs();
  const auto held = hold_if_file(campaign.request.world);
  const auto fly = [&](int flight) {
    ScenarioRequest request = campaign.request;
    request.flight = flight;
    Scenario scenario = campaign.lab.scenario(request, needs);
    if (campaign.adjust) campaign.adjust(scenario);
    const Trial trial = fly_trial(scenario, campaign.make_skill(scenario.goal));
    const bool measured = trial.outcome == Outcome::kReached && campaign.measure;
    FlightRecord record{trial.outcome, trial.cause, scenario.tags,
                        measured ? campaign.measure(scenario, trial) : Measures{}};
    for (size_t i = 1; i < trial.track.size(); ++i)
      record.flown_m += (trial.track[i].X_WB.position - trial.track[i - 1].X_WB.position).head<2>().norm();
    if (campaign.watch) record.notes = campaign.watch(flight, scenario, trial);
    return record;
  };
  return fly_each(campaign.label, campaign.flights, fly, campaign.journal);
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
