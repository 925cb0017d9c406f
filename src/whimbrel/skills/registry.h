#pragma once

#include <memory>
#include <string>
#include <vector>

#include "whimbrel/core/config.h"
#include "whimbrel/skills/skill.h"

namespace whimbrel {

class Model;

// Each skill offers one of these in its own folder, and has one line in registry.cc.
// `options` is what lies under the recipe's `fly:` key. The factory checks its keys.
using SkillFactory = std::unique_ptr<Skill> (*)(std::shared_ptr<const Model> model, const Goal& goal,
                                                const Config& options);

std::vector<std::string> skill_names();

// Throws InputError, with the nearest name, unless there is such a skill.
void check_skill_name(const std::string& name);

// The `fly:` key of the recipe that made the model, changed by settings such as "pass=around" or "a.b=2".
Config skill_options(const Model& model, const std::vector<std::string>& settings = {});

std::unique_ptr<Skill> make_skill(const std::string& name, std::shared_ptr<const Model> model,
                                  const Goal& goal, const Config& options);
std::unique_ptr<Skill> make_skill(const std::string& name, const std::shared_ptr<const Model>& model,
                                  const Goal& goal);

}  // namespace whimbrel
