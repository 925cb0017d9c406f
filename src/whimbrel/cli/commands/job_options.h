#pragma once

#include <string>
#include <vector>

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/lab/lab.h"

namespace whimbrel {

// The arguments of the commands that hand a job to a skill's lab. Each command declares the groups it uses.
struct JobOptions {
  std::string skill;
  std::string recipe = "default";
  Job job;

  // The skill, --seed, --out and --overwrite.
  void declare_basics(Arguments& arguments, const std::string& skill_help = "The skill, such as altitude");
  void declare_recipe(Arguments& arguments);
  void declare_collection(Arguments& arguments);
  void declare_training(Arguments& arguments);
  void declare_flying(Arguments& arguments);
  void declare_worlds(Arguments& arguments);

  // Loads the recipe and returns the skill's lab.
  const Lab& prepare();

  // Collects if the skill needs data, and trains. A rerun carries on where the last one stopped.
  Summary make_model();

  // Writes report.html if there is an --out.
  Result finish(const std::string& title, Summary summary) const;
};

}  // namespace whimbrel
