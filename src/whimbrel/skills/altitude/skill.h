#pragma once

#include <memory>

#include "whimbrel/core/config.h"
#include "whimbrel/skills/skill.h"

namespace whimbrel {

class Model;

// Forward when clear, up at an obstacle, down when needlessly high, until the target.
std::unique_ptr<Skill> make_altitude_skill(std::shared_ptr<const Model> model, const Goal& goal,
                                           const Config& options);

}  // namespace whimbrel
