#pragma once

#include <string>
#include <vector>

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/lab/journal.h"

namespace whimbrel {

inline constexpr double kSlowestMS = 0.1;
inline constexpr double kFastestMS = 15;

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
  void declare_evaluation(Arguments& arguments);

  // Throws InputError if one of these is in --out already, and the user has not asked to replace it.
  void claim(const std::vector<std::string>& results) const;

  // Loads the recipe and returns the skill's lab.
  const Lab& prepare();

  // Call it once all that decides the results is settled.
  void open_journal(const Mission* mission = nullptr);

  // The leader runs `train`, while the other ranks help each trainer that it starts.
  static Summary train_on_ranks(const std::function<Summary()>& train);

  // Collects if the skill needs data, and trains. A rerun carries on where the last one stopped.
  Summary make_model(const std::function<void()>& before_training = [] {});

  // Writes report.html if there is an --out, and closes the journal.
  Result finish(const std::string& title, Summary summary) const;
};

}  // namespace whimbrel
