#include "whimbrel/learn/trainer/task.h"

#include <fmt/ranges.h>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"
#include "whimbrel/learn/classification.h"
#include "whimbrel/learn/cpu/kernels.h"
#include "whimbrel/learn/detection/lesson.h"
#include "whimbrel/learn/detection/settings.h"
#include "whimbrel/learn/starting_point.h"

namespace whimbrel {
namespace {

// A head that got no labels while the layers below it changed would be confidently wrong.
void drop_unlabelled_heads(const TrainingSet& set, StartingPoint& start) {
  const Config recipe = start.recipe;
  std::vector<std::string> kept;
  const std::vector<Config> outputs = recipe["network"]["outputs"].items();
  for (const Config& output : outputs) {
    const std::string name = lower_case(output.text());
    if ((name == "depth" && !set.has_depth) ||
        (name == "values" && (!set.has_manifest || !recipe["train"]["values"]))) {
      log_warning(fmt::format("{0} has no {1} labels, so the model gets no {1} output",
                              set.sources.front().folder, name));
    } else {
      kept.push_back(name);
    }
  }
  if (kept.size() < outputs.size())
    start.change_recipe(fmt::format("network: {{outputs: [{}]}}", fmt::join(kept, ", ")));
}

ModelInfo describe(const TrainingJob& job, const StartingPoint& start,
                   const std::vector<std::string>& classes, const std::vector<std::string>& data_credits) {
  ModelInfo info{.skill = job.skill,
                 .classes = classes,
                 .input_size = input_size_of(start.recipe),
                 .recipe = start.recipe.dump(),
                 .credits = start.credits(data_credits)};
  if (const Config fov = start.recipe["camera"]["fov_deg"])
    info.horizontal_fov_rad = fov.number() * kPi / 180;
  return info;
}

Task classification_task(const TrainingJob& job, StartingPoint& start) {
  const TrainingSet set = TrainingSet::read(job.data);
  drop_unlabelled_heads(set, start);
  Task task{describe(job, start, set.classes, set.credits), TrainSettings::parse(start.recipe["train"]),
            image_network_of(start.recipe, static_cast<int>(set.classes.size()))};
  if (set.has_manifest) task.info.horizontal_fov_rad = set.horizontal_fov_rad;
  task.initial_weights = start.weights(task.network, set.classes, job.seed);
  task.lesson = classification_lesson(set, task.network, task.settings);
  return task;
}

Task detection_task(const TrainingJob& job, const StartingPoint& start) {
  TrainingBoxes boxes = TrainingBoxes::read(job.data);
  Task task{
      describe(job, start, boxes.classes, boxes.credits), TrainSettings::parse(start.recipe["train"]),
      detector_network_of(start.recipe, input_size_of(start.recipe), static_cast<int>(boxes.classes.size()))};
  task.info.kind = ModelInfo::Kind::kDetector;
  task.info.anchors_px = DetectSettings::parse(start.recipe["detect"]).anchors_px;
  task.initial_weights = start.weights(task.network, boxes.classes, job.seed);
  start_heads(task.network, task.info, start.init, task.initial_weights);
  task.lesson = detection_lesson(std::move(boxes), task.info, task.network, task.settings);
  return task;
}

}  // namespace

Task Task::load(const TrainingJob& job) {
  StartingPoint start(job);
  Task task = job.detects ? detection_task(job, start) : classification_task(job, start);
  task.seed = job.seed;
  TrainSettings& settings = task.settings;
  if (start.init) settings.learning_rate *= settings.fine_tune_rate;
  if (!settings.freeze.empty()) task.network.freeze_through(settings.freeze);
  // Without the instructions, bfloat16 is emulated and slower than float.
  task.in_bfloat16 = settings.bfloat16 && (job.device != "cpu" || cpu::has_bfloat16());
  return task;
}

}  // namespace whimbrel
