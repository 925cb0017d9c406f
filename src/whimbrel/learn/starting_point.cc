#include "whimbrel/learn/starting_point.h"

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/learn/backbone.h"

namespace whimbrel {
namespace {

void copy_weights(const StoredModel& init, const std::vector<std::string>& classes, const Network& network,
                  Weights& weights) {
  for (const Parameter& parameter : network.parameters) {
    const auto found = init.arrays.find(parameter.name);
    if (found == init.arrays.end())
      throw InputError("the starting model lacks '{}'; use one as Whimbrel wrote it", parameter.name);
    const StoredModel::Array& array = found->second;
    const std::span<float> target = network.slice(weights, parameter.name);
    const size_t row = target.size() / classes.size();
    if (parameter.name.starts_with("classes.") && array.values.size() == row * init.info.classes.size()) {
      for (size_t label = 0; label < classes.size(); ++label) {
        if (const auto old = init.info.find_class(classes[label]))
          std::copy_n(&array.values[*old * row], row, &target[label * row]);
      }
    } else if (array.shape == parameter.shape) {
      std::ranges::copy(array.values, target.begin());
    }
  }
}

}  // namespace

StartingPoint::StartingPoint(const TrainingJob& job) : recipe(job.recipe) {
  if (job.epochs) change_recipe(fmt::format("train: {{epochs: {}}}", *job.epochs));
  if (job.init.empty()) return;
  init = read_onnx(job.init);
  log_info(fmt::format("the network and input size are those of {}, not the recipe's", job.init));
  const Config network = Config::parse(init->info.recipe, job.init)["network"];
  if (Backbone::of(recipe["network"]) && !Backbone::of(network))
    change_recipe("{network: {backbone: none}, train: {freeze: ''}}");
  std::string indented = "network:\n ";
  for (const char letter : network.dump()) indented += letter == '\n' ? "\n " : std::string(1, letter);
  change_recipe(indented);
  const cv::Size size = init->info.input_size;
  change_recipe(fmt::format("camera: {{width: {}, height: {}}}", size.width, size.height));
}

void StartingPoint::change_recipe(const std::string& yaml) {
  recipe = recipe.changed_by(Config::parse(yaml, "the recipe"));
}

Weights StartingPoint::weights(const Network& network, const std::vector<std::string>& classes,
                               uint64_t seed) const {
  Weights weights = network.initial_weights(seed);
  if (init) {
    copy_weights(*init, classes, network, weights);
  } else if (const std::optional<Backbone> backbone = Backbone::of(recipe["network"])) {
    backbone->load(network, weights);
  }
  return weights;
}

std::string StartingPoint::credits(const std::vector<std::string>& of_data) const {
  const Config own = recipe["credits"];
  std::vector<std::string> parts = {own ? own.is_list() || own.is_map() ? own.dump() : own.text() : ""};
  parts.insert(parts.end(), of_data.begin(), of_data.end());
  if (init) {
    parts.push_back(init->info.credits);
  } else if (const std::optional<Backbone> backbone = Backbone::of(recipe["network"])) {
    parts.push_back(backbone->credits);
  }
  std::string all;
  for (const std::string& part : parts) {
    if (all.find(part) == std::string::npos) all += (all.empty() ? "" : "\n") + part;
  }
  return all;
}

}  // namespace whimbrel
