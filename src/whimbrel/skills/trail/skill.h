#pragma once

#include <memory>

#include "whimbrel/core/config.h"
#include "whimbrel/skills/skill.h"

namespace whimbrel {

class Model;

// Follows a trail by sight. The goal only chooses at forks, and says where to stop.
std::unique_ptr<Skill> make_trail_skill(std::shared_ptr<const Model> model, const Goal& goal,
                                        const Config& options);

}  // namespace whimbrel
