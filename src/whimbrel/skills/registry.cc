#include "whimbrel/skills/registry.h"

#include <algorithm>
#include <map>

#include "whimbrel/core/error.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/skills/altitude/skill.h"
#include "whimbrel/skills/avoid/skill.h"
#include "whimbrel/skills/stairs/skill.h"
#include "whimbrel/skills/takeoff/skill.h"
#include "whimbrel/skills/trail/skill.h"

namespace whimbrel {
namespace {

const std::map<std::string, SkillFactory> kSkills = {
    {"altitude", make_altitude_skill}, {"avoid", make_avoid_skill}, {"stairs", make_stairs_skill},
    {"takeoff", make_takeoff_skill},   {"trail", make_trail_skill},
};

// "a.b=2" is the YAML "a: {b: 2}".
Config parse_setting(const std::string& setting) {
  const size_t equals = setting.find('=');
  if (equals == 0 || equals == std::string::npos ||
      setting.find_first_not_of(' ', equals + 1) == std::string::npos) {
    throw InputError("--set {}: write it as KEY=VALUE, such as pass=around", setting);
  }
  std::string yaml = "{";
  for (const char letter : setting.substr(0, equals)) yaml += letter == '.' ? ": {" : std::string(1, letter);
  const auto depth = std::ranges::count(yaml, '{');
  yaml += ": " + setting.substr(equals + 1) + std::string(depth, '}');
  return Config::parse(yaml, "--set " + setting);
}

}  // namespace

std::vector<std::string> skill_names() {
  std::vector<std::string> names;
  names.reserve(kSkills.size());
  for (const auto& skill : kSkills) names.push_back(skill.first);
  return names;
}

void check_skill_name(const std::string& name) {
  if (!kSkills.contains(name))
    throw InputError("there is no skill '{}'; {}", name, suggest(name, skill_names()));
}

Config skill_options(const Model& model, const std::vector<std::string>& settings) {
  Config options = Config::parse(model.info().recipe, model.path().string() + " (its recipe)")["fly"];
  for (const std::string& setting : settings) options = options.changed_by(parse_setting(setting));
  return options;
}

std::unique_ptr<Skill> make_skill(const std::string& name, std::shared_ptr<const Model> model,
                                  const Goal& goal, const Config& options) {
  check_skill_name(name);
  // A model from `train detect` belongs to no skill, and each skill checks that it can use it.
  if (model && kSkills.contains(model->info().skill) && model->info().skill != name) {
    throw InputError("{} was trained for '{}', not for '{}'; choose another --model", model->path().string(),
                     model->info().skill, name);
  }
  return kSkills.at(name)(std::move(model), goal, options);
}

std::unique_ptr<Skill> make_skill(const std::string& name, const std::shared_ptr<const Model>& model,
                                  const Goal& goal) {
  return make_skill(name, model, goal, skill_options(*model));
}

}  // namespace whimbrel
