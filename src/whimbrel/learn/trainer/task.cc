#include "whimbrel/learn/trainer/task.h"

#include <ATen/cpu/Utils.h>

#include <algorithm>
#include <limits>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"

namespace whimbrel {
namespace {

// The recipe that is really trained, which the model file then stores.
Config resolve_recipe(const TrainingJob& job, const std::optional<StoredModel>& init, bool has_depth) {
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
  if (!has_depth && recipe["network"]["outputs"].items().size() > 1) {
    // A head that got no labels while the layers below it changed would be confidently wrong.
    log_warning(fmt::format("{} has no depth labels, so the model gets no depth output", job.data.string()));
    change("network: {outputs: [classes]}");
  }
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

// Balanced, every class weighs the same in all, and the mean weight of a sample is one.
std::vector<float> weigh_classes(const Task& task, const fs::path& data) {
  std::vector<float> counts(task.info.classes.size());
  for (size_t i = 0; i < task.train.size(); ++i) ++counts[task.train.example(i).label];
  const auto present = std::ranges::count_if(counts, [](float count) { return count > 0; });
  if (present < 2 || task.validation.size() == 0) {
    throw InputError(
        "{} is too little to train on; it needs two class folders with two images each, outside any test "
        "split",
        data.string());
  }
  std::vector<float> weights(counts.size(), 1);
  for (size_t label = 0; label < counts.size(); ++label) {
    if (counts[label] == 0) {
      log_warning(fmt::format("the class '{}' has no training images", task.info.classes[label]));
    } else if (task.settings.balance_classes) {
      weights[label] = static_cast<float>(task.train.size()) / (static_cast<float>(present) * counts[label]);
    }
  }
  return weights;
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
  const Config recipe = resolve_recipe(job, init, dataset.has_depth);
  const ModelInfo info = describe(job, recipe, dataset, init);
  TrainSettings settings = TrainSettings::parse(recipe["train"]);
  const Network network = image_network_of(recipe, static_cast<int>(info.classes.size()));
  Weights weights = network.initial_weights(job.seed);
  if (init) {
    copy_weights(*init, info, network, weights);
    settings.learning_rate *= settings.fine_tune_rate;
  }

  log_info(fmt::format("reading {} images", dataset.train.size() + dataset.val.size()));
  const size_t budget = settings.cache_mb * size_t{1'000'000};
  ImageStore train(dataset.train, info.input_size, depth_grid_of(network), budget);
  ImageStore validation(dataset.val, info.input_size, depth_grid_of(network), budget - train.cached_bytes());
  std::vector<std::string> errors = train.errors();
  errors.insert(errors.end(), validation.errors().begin(), validation.errors().end());
  report_skipped(errors, dataset.train.size() + dataset.val.size());
  Task task{info, settings, network, std::move(weights), std::move(train), std::move(validation),
            {},   job.seed};
  task.class_weights = weigh_classes(task, job.data);
  // Without the instructions, bfloat16 is emulated and slower than float.
  task.in_bfloat16 = settings.bfloat16 && at::cpu::is_avx512_bf16_supported();
  return task;
}

Shard Shard::assemble(const Task& task, const ImageStore& store, std::span<const int> indices,
                      const std::optional<Random>& random) {
  const cv::Size size = task.info.input_size;
  const size_t cells = depth_grid_of(task.network).area();
  const Augmentation& augment = task.settings.augment;
  const std::vector<std::optional<int>> twins = mirrored_classes(task.info.classes);
  Shard shard{.pixels = std::vector<uint8_t>(indices.size() * size.area() * 3),
              .log_depths = std::vector(indices.size() * cells, std::numeric_limits<float>::quiet_NaN())};
  for (size_t i = 0; i < indices.size(); ++i) {
    LabelledImage image = store.load(indices[i]);
    int& label = shard.labels.emplace_back(store.example(indices[i]).label);
    if (random && augment.flip && twins[label] && random->fork("flip", i).chance(0.5)) {
      image = mirrored(image);
      label = *twins[label];
    }
    cv::Mat rgb(size, CV_8UC3, &shard.pixels[i * size.area() * 3]);
    image.rgb.copyTo(rgb);
    if (random) {
      Random colours = random->fork("colours", i);
      augment.change_colours(rgb, colours);
    }
    for (size_t cell = 0; cell < image.depth_m.total(); ++cell) {
      shard.log_depths[i * cells + cell] = task.settings.depth.log_in_range(image.depth_m.ptr<float>()[cell]);
    }
  }
  return shard;
}

}  // namespace whimbrel
