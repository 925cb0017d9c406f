#pragma once

// Many flights of one skill in scenarios that it has not seen.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "whimbrel/lab/lab.h"
#include "whimbrel/lab/trial.h"

namespace whimbrel {

using Measures = std::map<std::string, double>;

// Makes the skill from a model file, with the options stored in it changed by `settings`.
SkillMaker skill_maker(const std::string& skill, const std::string& model,
                       const std::vector<std::string>& settings);

// The job's own pilot, or else its model.
SkillMaker skill_maker(const std::string& skill, const Job& job);

struct Campaign {
  const Lab& lab;
  SkillMaker make_skill;
  ScenarioRequest request;
  int flights = 0;
  std::function<Measures(const Scenario&, const Trial&)> measure;  // Of a flight that reached its target.
  std::string label = "flying";
  std::function<void(Scenario&)> adjust;  // Changes each scenario before it is flown.
  // Sees each flight, on whichever thread and rank flew it, and gives its record's `notes`.
  std::function<nlohmann::json(int, const Scenario&, const Trial&)> watch;
  Journal* journal = nullptr;
};

struct FlightRecord {
  Outcome outcome = Outcome::kAborted;
  std::string cause;
  std::map<std::string, std::string> tags;
  Measures measures;
  double flown_m = 0;  // Over the ground.
  nlohmann::json notes;
};

struct Tally {
  std::vector<FlightRecord> flights;  // By flight number.

  int count(Outcome outcome) const;
  double success_rate() const;
  double flown_km() const;
  Measures mean_measures() const;
};

// The job's number of flights, or else its recipe's, or else the usual one.
int flight_count(const Job& job, int usual);

// Calls `fly` with the number of each flight that the journal lacks, on all threads and ranks. Every rank
// gets the whole tally.
Tally fly_each(const std::string& label, int flights, const std::function<FlightRecord(int)>& fly,
               Journal* journal);

Tally fly_campaign(const Campaign& campaign);

// "least_clearance_m" as "least clearance (m)".
std::string label_of(std::string measure);

// Wilson's 95% interval for a share.
std::array<double, 2> success_interval(int successes, int trials);

// The figures, and the failures by cause and by tag, with the commands that replay them.
Summary summarise(const Tally& tally, const ScenarioRequest& request, const std::string& skill,
                  const Job& job);

// Plots of the first few flights that reached their targets, and of the first few that did not. A flight is
// repeatable, so `draw` flies these again, rather than all being kept.
Section shown_flights(const Tally& tally, int successes, int failures,
                      const std::function<std::vector<Figure>(int flight)>& draw);

// With those plots too.
Summary summarise(const Campaign& campaign, const Tally& tally, const std::string& skill, const Job& job);

}  // namespace whimbrel
