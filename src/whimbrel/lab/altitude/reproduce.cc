// Flies the study's experiments and sets our figures beside its Tables 2 to 5.

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "whimbrel/lab/altitude/experiments.h"
#include "whimbrel/lab/altitude/lab.h"
#include "whimbrel/lab/evaluation.h"
#include "whimbrel/lab/flight_plots.h"
#include "whimbrel/lab/text_table.h"
#include "whimbrel/lab/worlds.h"

namespace whimbrel::altitude {
namespace {

using Task = Experiment::Task;

struct Flown {
  std::string outcome;
  double duration_s = 0;
  double peak_m = 0;
  double setting_off_m = 0;  // The height at which it had gone 2 m towards the target.
  double final_m = 0;
  double final_clearance_m = 0;
  bool passed = false;  // It reached the target in the way that the experiment is about.
  std::vector<Figure> plots;
};

bool went_through_gap(const Experiment& experiment, const Trial& trial) {
  const auto crossing =
      std::ranges::find_if(trial.track, [](auto& point) { return point.X_WB.position.x() > kWallsAheadM; });
  if (crossing == trial.track.end()) return false;
  const Vec3& p_WB = crossing->X_WB.position;
  return p_WB.y() < kGapLeftM && p_WB.y() > kGapRightM && p_WB.z() < experiment.tallest_m;
}

Flown fly_experiment(const Experiment& experiment, const SkillMaker& make_skill, const Job& job,
                     const Random& random) {
  const Needs needs = make_skill({})->needs();
  Scenario scenario{.scene = std::make_shared<Scene>(experiment.world),
                    .start = {{0, 0, experiment.start_height_m}},
                    .goal = {.target_W = {experiment.distance_m, 0},
                             .speed_m_s = job.scenario.speed_m_s.value_or(needs.usual_speed_m_s)},
                    .sim = vehicle_for(needs, random),
                    .random = random};
  scenario.sim.wind = wind_with_peak(job.scenario.wind_m_s.value_or(0));
  scenario.timeout_s = 60 + 2 * (experiment.distance_m + experiment.start_height_m + 20) /
                                std::min(scenario.goal.speed_m_s, 2.0);
  const Trial trial = fly_trial(scenario, make_skill(scenario.goal));

  Flown flown{name_of(trial.outcome), trial.duration_s};
  for (const TrackPoint& point : trial.track) {
    flown.peak_m = std::max(flown.peak_m, point.X_WB.position.z());
    if (point.X_WB.position.x() < 2) flown.setting_off_m = point.X_WB.position.z();
  }
  const Vec3& end_W = trial.track.back().X_WB.position;
  flown.final_m = end_W.z();
  flown.final_clearance_m = end_W.z() - skyline_at(*scenario.scene, end_W.head<2>(), Vec2::UnitX(), 0.6);
  flown.passed = trial.outcome == Outcome::kReached &&
                 (experiment.task != Task::kPassGap || went_through_gap(experiment, trial)) &&
                 (experiment.task != Task::kDescend || flown.final_m < experiment.start_height_m - 15);
  flown.plots = flight_plots(scenario, trial, fmt::format("{}. {}", experiment.number, experiment.name));
  return flown;
}

std::string metres(double value) { return fmt::format("{:.1f} m", value); }

std::vector<Table> study_tables(const std::vector<Experiment>& experiments,
                                const std::vector<Flown>& flights) {
  Table over{"Table 2: flying over obstacles",
             {"experiment", "obstacle", "distance", "study's peak", "our peak", "our time", "outcome"}};
  Table down{"Table 3: starting high",
             {"experiment", "start", "study sets off at", "we set off at", "study arrives at", "we arrive at",
              "above what is below", "outcome"}};
  Table gap{"Table 4: flying alongside", {"experiment", "distance", "study", "our time", "outcome"}};
  Table light{"Table 5: night and glare", gap.header};
  for (size_t i = 0; i < experiments.size(); ++i) {
    const Experiment& theirs = experiments[i];
    const Flown& ours = flights[i];
    const std::string name = fmt::format("{}. {}", theirs.number, theirs.name);
    const std::string outcome =
        ours.outcome + (ours.outcome == "reached" && !ours.passed ? ", but not as asked" : "");
    const std::string time = fmt::format("{:.1f} s", ours.duration_s);
    if (theirs.task == Task::kClimbOver) {
      over.rows.push_back({name, metres(theirs.tallest_m), metres(theirs.distance_m),
                           theirs.their_peak_m > 0 ? metres(theirs.their_peak_m) : "-", metres(ours.peak_m),
                           time, outcome});
    } else if (theirs.task == Task::kDescend) {
      down.rows.push_back({name, metres(theirs.start_height_m), metres(theirs.their_peak_m),
                           metres(ours.setting_off_m), metres(theirs.their_final_m), metres(ours.final_m),
                           metres(ours.final_clearance_m), outcome});
    }
    const std::vector<std::string> row = {name, metres(theirs.distance_m), "reached", time, outcome};
    if (theirs.number == 10) gap.rows.push_back(row);
    if (theirs.number == 5 || theirs.number == 11) light.rows.push_back(row);
  }
  return {over, down, gap, light};
}

}  // namespace

Summary reproduce(const Job& job) {
  std::vector<std::string> sidestepping = job.settings;
  sidestepping.emplace_back("pass=around");
  const SkillMaker over = skill_maker("altitude", job);
  const SkillMaker around = skill_maker("altitude", job.model, sidestepping);
  const Random random = evaluation_stream(job.seed, 0).fork("study");
  std::vector<Experiment> experiments = study_experiments(random);
  std::ranges::move(gazebo_experiments(random), std::back_inserter(experiments));
  std::vector<Flown> flights(experiments.size());
  tbb::parallel_for(size_t{0}, experiments.size(), [&](size_t i) {
    flights[i] = fly_experiment(experiments[i], experiments[i].task == Task::kPassGap ? around : over, job,
                                random.fork("flight", i));
  });

  Summary summary;
  const auto passed = std::ranges::count(flights, true, &Flown::passed);
  Section tables{"The study's tables",
                 {Headlines{{{fmt::format("{} of {}", passed, flights.size()), "experiments passed"}}}}};
  for (const Table& table : study_tables(experiments, flights)) {
    tables.figures.emplace_back(table);
    summary.text += as_text(table) + "\n";
  }
  summary.text += fmt::format("{} of {} experiments passed", passed, flights.size());
  Section plots{"Flights"};
  for (size_t i = 0; i < experiments.size(); ++i) {
    const Flown& flown = flights[i];
    summary.json["experiments"].push_back({{"number", experiments[i].number},
                                           {"name", experiments[i].name},
                                           {"outcome", flown.outcome},
                                           {"passed", flown.passed},
                                           {"obstacle_height_m", experiments[i].tallest_m},
                                           {"peak_height_m", flown.peak_m},
                                           {"final_height_m", flown.final_m},
                                           {"final_clearance_m", flown.final_clearance_m},
                                           {"duration_s", flown.duration_s}});
    std::ranges::copy(flown.plots, std::back_inserter(plots.figures));
  }
  summary.sections = {tables, plots};
  return summary;
}

}  // namespace whimbrel::altitude
