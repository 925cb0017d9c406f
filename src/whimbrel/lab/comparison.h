#pragma once

// `eval` for a skill that flies to a target: its campaign, and the same flights by other pilots and speeds.

#include <functional>
#include <map>
#include <string>

#include "whimbrel/lab/evaluation.h"

namespace whimbrel {

// What `--compare NAME` changes in the campaign. "straight" and "blank" are always known, and any other name
// is a model.
using Baselines = std::map<std::string, std::function<void(Campaign&)>>;

// The baseline that never looks. It keeps its height or, given `climb_m`, first climbs by that.
SkillMaker fly_straight(double launch_height_m, double climb_m = 0);

// Flies the job's flights or else the recipe's, then `job.compare` and `job.speeds_m_s`.
Summary evaluate_and_compare(const Lab& lab, const std::string& skill, const Job& job,
                             const std::function<Measures(const Scenario&, const Trial&)>& measure,
                             Baselines baselines = {});

}  // namespace whimbrel
