#pragma once

#include <functional>
#include <memory>

#include "whimbrel/core/config.h"
#include "whimbrel/skills/skill.h"

namespace whimbrel {

class Model;

// Lifts off, climbs straight up to the goal's height (6 m above the start if it has none), moves over the
// target if that is elsewhere, and holds there.
std::unique_ptr<Skill> make_takeoff_skill(std::shared_ptr<const Model> model, const Goal& goal,
                                          const Config& options);

// From the observations of the take-off's environment to its action.
using TakeoffPolicy = std::function<std::vector<float>(const std::vector<float>&)>;

std::unique_ptr<Skill> make_takeoff_by_policy(TakeoffPolicy policy, const Goal& goal, const Config& options);

}  // namespace whimbrel
