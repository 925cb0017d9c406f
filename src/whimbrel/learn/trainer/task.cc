#include "whimbrel/learn/trainer/task.h"


#include <fmt/ranges.h>

#include "whimbrel/core/config_value.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/learn/classification.h"
#include "whimbrel/learn/cpu/kernels.h"
#include "whimbrel/learn/starting_point.h"

namespace whimbrel {
namespace {

// A head that got no labels while the layers below it changed would be confidently wrong.
void drop_unlabelled_heads(const TrainingJob& job, const Dataset& dataset, StartingPoint& start) {
  const Config recipe = start.recipe;
  std::vector<std::string> kept;
  const std::vector<Config> outputs = recipe["network"]["outputs"].items();
  for (const Config& output : outputs) {
    const std::string name = lower_case(output.text());
    if ((name == "depth" && !dataset.has_depth) ||
        (name == "values" && (!dataset.description || !recipe["train"]["values"]))) {
      log_warning(
          fmt::format("{0} has no {1} labels, so the model gets no {1} output", job.data.string(), name));
    } else {
      kept.push_back(name);
    }
  }
  if (kept.size() < outputs.size())
    start.change_recipe(fmt::format("network: {{outputs: [{}]}}", fmt::join(kept, ", ")));
}

ModelInfo describe(const TrainingJob& job, const StartingPoint& start, const Dataset& dataset) {
  const Config& recipe = start.recipe;
  ModelInfo info{.skill = job.skill,
                 .classes = dataset.classes,
                 .input_size = input_size_of(recipe),
                 .recipe = recipe.dump(),
                 .credits = start.credits({dataset.description ? dataset.description->credits : ""})};
  if (dataset.description) {
    info.horizontal_fov_rad = dataset.description->lens.horizontal_fov_rad;
  } else if (const Config fov = recipe["camera"]["fov_deg"]) {
    info.horizontal_fov_rad = fov.number() * kPi / 180;
  }
  return info;
}

}  // namespace

Task Task::load(const TrainingJob& job) {
  StartingPoint start(job);
  Dataset dataset = Dataset::open(job.data);
  dataset.ensure_validation();
  drop_unlabelled_heads(job, dataset, start);
  const ModelInfo info = describe(job, start, dataset);
  TrainSettings settings = TrainSettings::parse(start.recipe["train"]);
  Network network = image_network_of(start.recipe, static_cast<int>(info.classes.size()));
  Weights weights = start.weights(network, info.classes, job.seed);
  if (start.init) settings.learning_rate *= settings.fine_tune_rate;
  if (!settings.freeze.empty()) network.freeze_through(settings.freeze);
  Task task{info,
            settings,
            network,
            std::move(weights),
            classification_lesson(dataset, job.data, network, settings),
            job.seed};
  // Without the instructions, bfloat16 is emulated and slower than float.
  task.in_bfloat16 = settings.bfloat16 && cpu::has_bfloat16();
  return task;
}

}  // namespace whimbrel
