#pragma once

#include <memory>

#include "whimbrel/core/config.h"
#include "whimbrel/skills/skill.h"

namespace whimbrel {

class Model;

// To the target, around or over whatever the model detects.
std::unique_ptr<Skill> make_avoid_skill(std::shared_ptr<const Model> model, const Goal& goal,
                                        const Config& options);

}  // namespace whimbrel
