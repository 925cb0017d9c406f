// Flies the shipped take-off in the simulator, from a project of your own.

#include <fmt/format.h>

#include "whimbrel/lab/evaluation.h"

int main() {
  const whimbrel::SkillMaker make_skill = whimbrel::skill_maker("takeoff", "", {});
  const whimbrel::Scenario scenario =
      whimbrel::find_lab("takeoff").scenario({.seed = 1}, make_skill({})->needs());
  const whimbrel::Trial trial = whimbrel::fly_trial(scenario, make_skill(scenario.goal));
  fmt::println("{} after {:.1f} s", name_of(trial.outcome), trial.duration_s);
}
