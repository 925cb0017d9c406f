#include "whimbrel/learn/trainer/task.h"

#include <ATen/cpu/Utils.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "whimbrel/core/config_value.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/learn/classification.h"

namespace whimbrel {
namespace {

// The recipe that is really trained, which the model file then stores.
Config resolve_recipe(const TrainingJob& job, const std::optional<StoredModel>& init,
                      const Dataset& dataset) {
  Config recipe = job.recipe;
  const auto change = [&](const std::string& yaml) {
    recipe = recipe.changed_by(Config::parse(yaml, "the recipe"));
  };
  if (job.epochs) change(fmt::format("train: {{epochs: {}}}", *job.epochs));
  if (init) {
    log_info(fmt::format("the network and input size are those of {}, not the recipe's", job.init));
    const Config stored = Config::parse(init->info.recipe, job.init);
    const std::string network = stored["network"].dump();
    std::string indented = "network:\n ";
    for (const char letter : network) indented += letter == '\n' ? "\n " : std::string(1, letter);
    change(indented);
    change(fmt::format("camera: {{width: {}, height: {}}}", init->info.input_size.width,
                       init->info.input_size.height));
  }
  // A head that got no labels while the layers below it changed would be confidently wrong.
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
  if (kept.size() < outputs.size()) change(fmt::format("network: {{outputs: [{}]}}", fmt::join(kept, ", ")));
  return recipe;
}

// Each array of the same name and shape is kept. Of the last layer, the rows of classes that stay are.
void copy_weights(const StoredModel& init, const ModelInfo& info, const Network& network, Weights& weights) {
  for (const Parameter& parameter : network.parameters) {
    const auto found = init.arrays.find(parameter.name);
    if (found == init.arrays.end())
      throw InputError("the starting model lacks '{}'; use one as Whimbrel wrote it", parameter.name);
    const StoredModel::Array& array = found->second;
    const std::span<float> target = network.slice(weights, parameter.name);
    const size_t row = target.size() / info.classes.size();
    if (parameter.name.starts_with("classes.") && array.values.size() == row * init.info.classes.size()) {
      for (size_t label = 0; label < info.classes.size(); ++label) {
        if (const auto old = init.info.find_class(info.classes[label]))
          std::copy_n(&array.values[*old * row], row, &target[label * row]);
      }
    } else if (array.shape == parameter.shape) {
      std::ranges::copy(array.values, target.begin());
    }
  }
}

ModelInfo describe(const TrainingJob& job, const Config& recipe, const Dataset& dataset,
                   const std::optional<StoredModel>& init) {
  ModelInfo info{.skill = job.skill,
                 .classes = dataset.classes,
                 .input_size = input_size_of(recipe),
                 .recipe = recipe.dump()};
  if (dataset.description) {
    info.horizontal_fov_rad = dataset.description->lens.horizontal_fov_rad;
  } else if (const Config fov = recipe["camera"]["fov_deg"]) {
    info.horizontal_fov_rad = fov.number() * kPi / 180;
  }
  const Config own = recipe["credits"];
  for (const std::string& credit :
       {own ? own.is_list() || own.is_map() ? own.dump() : own.text() : "",
        dataset.description ? dataset.description->credits : "", init ? init->info.credits : ""}) {
    if (info.credits.find(credit) == std::string::npos)
      info.credits += (info.credits.empty() ? "" : "\n") + credit;
  }
  return info;
}

}  // namespace

Task Task::load(const TrainingJob& job) {
  std::optional<StoredModel> init;
  if (!job.init.empty()) init = read_onnx(job.init);
  Dataset dataset = Dataset::open(job.data);
  dataset.ensure_validation();
  const Config recipe = resolve_recipe(job, init, dataset);
  const ModelInfo info = describe(job, recipe, dataset, init);
  TrainSettings settings = TrainSettings::parse(recipe["train"]);
  Network network = image_network_of(recipe, static_cast<int>(info.classes.size()));
  Weights weights = network.initial_weights(job.seed);
  if (init) {
    copy_weights(*init, info, network, weights);
    settings.learning_rate *= settings.fine_tune_rate;
  }

  if (!settings.freeze.empty()) network.freeze_through(settings.freeze);
  Task task{info,
            settings,
            network,
            std::move(weights),
            classification_lesson(dataset, job.data, network, settings),
            job.seed};
  // Without the instructions, bfloat16 is emulated and slower than float.
  task.in_bfloat16 = settings.bfloat16 && at::cpu::is_avx512_bf16_supported();
  return task;
}

}  // namespace whimbrel
