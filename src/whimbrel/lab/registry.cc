#include <map>

#include "whimbrel/core/error.h"
#include "whimbrel/lab/altitude/lab.h"
#include "whimbrel/lab/avoid/lab.h"
#include "whimbrel/lab/lab.h"
#include "whimbrel/lab/stairs/lab.h"
#include "whimbrel/lab/takeoff/lab.h"
#include "whimbrel/lab/trail/lab.h"
#include "whimbrel/skills/registry.h"

namespace whimbrel {

const Lab& find_lab(const std::string& skill) {
  static const std::map<std::string, const Lab& (*)()> kLabs = {
      {"altitude", altitude_lab}, {"avoid", avoid_lab}, {"stairs", stairs_lab},
      {"takeoff", takeoff_lab},   {"trail", trail_lab},
  };
  check_skill_name(skill);
  return kLabs.at(skill)();
}

Config load_recipe(const std::string& skill, const std::string& recipe) {
  check_skill_name(skill);
  const bool is_file = fs::is_regular_file(recipe) || fs::path(recipe).has_extension();
  const std::string name = recipe == "default" ? skill : is_file ? recipe : skill + "-" + recipe;
  Config loaded = Config::load(find_resource("recipes", name, ".yaml"), "recipes");
  if (loaded["skill"]) loaded["skill"].choice({skill});
  return loaded;
}

}  // namespace whimbrel
