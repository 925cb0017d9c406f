#include "whimbrel/learn/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "whimbrel/core/frames.h"
#include "whimbrel/learn/image_network.h"

namespace whimbrel {
namespace {

constexpr float kNearestDepthM = 0.1F;
constexpr int64_t kMostBatchActivations = 20'000'000'000;

void check_camera(const Config& camera) {
  camera.allow_keys({"width", "height", "fov_deg"});
  if (camera["fov_deg"]) camera["fov_deg"].number(1, 179);
}

DepthLoss parse_depth(const Config& config) {
  config.allow_keys({"weight", "far_m", "near_m", "near_weight", "too_far_weight"});
  DepthLoss loss;
  config.read("weight", loss.weight, 1e-3, 100);
  config.read("far_m", loss.far_m, 1, 650);
  config.read("near_m", loss.near_m, 0, 650);
  config.read("near_weight", loss.near_weight, 0.01, 100);
  config.read("too_far_weight", loss.too_far_weight, 0.01, 100);
  return loss;
}

}  // namespace

float DepthLoss::log_in_range(float depth_m) const {
  return std::log(std::clamp(depth_m, kNearestDepthM, static_cast<float>(far_m)));
}

TrainSettings TrainSettings::parse(const Config& config) {
  config.allow_keys({"epochs", "batch_size", "shard_size", "optimizer", "learning_rate", "fine_tune_rate",
                     "weight_decay", "schedule", "warmup", "bfloat16", "cache_mb", "class_weight",
                     "balance_classes", "label_smoothing", "depth", "values", "freeze", "augment"});
  TrainSettings settings;
  config.read("epochs", settings.epochs, 1, 100'000);
  config.read("batch_size", settings.batch_size, 2, 4096);
  config.read("shard_size", settings.shard_size, 4, 4096);
  // Both are in the order of Optimizer.
  const std::vector<std::string> names = {"muon", "adamw", "adam", "sgd", "rmsprop", "adagrad", "adadelta"};
  constexpr std::array kUsualRates = {0.005, 0.001, 0.001, 0.01, 0.001, 0.01, 1.0};
  const auto index =
      config["optimizer"] ? std::ranges::find(names, config["optimizer"].choice(names)) - names.begin() : 0;
  settings.optimizer = static_cast<Optimizer>(index);
  settings.learning_rate = kUsualRates.at(index);
  config.read("learning_rate", settings.learning_rate, 1e-9, 100);
  config.read("fine_tune_rate", settings.fine_tune_rate, 1e-6, 1);
  config.read("weight_decay", settings.weight_decay, 0, 1);
  if (config["schedule"]) settings.cosine = config["schedule"].choice({"cosine", "constant"}) == "cosine";
  config.read("warmup", settings.warmup, 0, 0.9);
  config.read("bfloat16", settings.bfloat16);
  config.read("cache_mb", settings.cache_mb, 0, 10'000'000);
  config.read("class_weight", settings.class_weight, 1e-3, 100);
  config.read("balance_classes", settings.balance_classes);
  config.read("label_smoothing", settings.label_smoothing, 0, 0.5);
  settings.depth = parse_depth(config["depth"]);
  settings.values = ValueColumn::parse(config["values"]);
  config.read("freeze", settings.freeze);
  settings.augment = Augmentation::parse(config["augment"]);
  return settings;
}

double TrainSettings::schedule(int64_t step, int64_t step_count) const {
  const double done = (static_cast<double>(step) + 0.5) / static_cast<double>(step_count);
  if (done < warmup) return done / warmup;
  return cosine ? 0.5 + 0.5 * std::cos(kPi * (done - warmup) / (1 - warmup)) : 1;
}

cv::Size input_size_of(const Config& recipe) {
  check_camera(recipe["camera"]);
  return {recipe["camera"]["width"].integer(4, 4096), recipe["camera"]["height"].integer(4, 4096)};
}

Network parse_image_network(const Config& recipe, cv::Size input, int output_count) {
  check_camera(recipe["camera"]);
  Network network = Network::parse(recipe["network"], {3, input.height, input.width}, output_count);
  int64_t activations = element_count(network.input);
  for (const Node& node : network.nodes) activations += element_count(node.shape);
  if (const Config batch = recipe["train"]["batch_size"];
      batch && batch.integer() * activations > kMostBatchActivations) {
    batch.fail(fmt::format("a batch may hold {} activations, and each image makes {}; use at most {}",
                           kMostBatchActivations, activations, kMostBatchActivations / activations));
  }
  return network;
}

Network image_network_of(const Config& recipe, int class_count) {
  Network network = parse_image_network(recipe, input_size_of(recipe), class_count);
  const Config outputs = recipe["network"]["outputs"];
  if (!network.outputs.contains("classes")) outputs.fail("one output must be a layer named 'classes'");
  for (const auto& [name, value] : network.outputs) {
    const Dimensions& shape = network.shape_of(value);
    if (name == "classes") {
      if (shape == Dimensions{class_count}) continue;
      outputs.fail(
          fmt::format("'classes' has the shape {} for {} classes; make it linear, with 'units: outputs'",
                      shape, class_count));
    }
    if (name == "values") {
      const auto count = std::ssize(ValueColumn::parse(recipe["train"]["values"]));
      if (shape == Dimensions{count}) continue;
      outputs.fail(fmt::format("'values' has the shape {}, and train.values lists {} columns", shape, count));
    }
    if (name != "depth")
      outputs.fail(fmt::format("there are no labels for '{}'; use 'classes', 'depth' and 'values'", name));
    if (shape.size() != 3 || shape[0] != 2)
      outputs.fail(fmt::format("'depth' has the shape {}; make it a map of 2 channels", shape));
  }
  return network;
}

cv::Size depth_grid_of(const Network& network) {
  if (!network.outputs.contains("depth")) return {};
  const Dimensions& shape = network.shape_of(network.outputs.at("depth"));
  return {static_cast<int>(shape[2]), static_cast<int>(shape[1])};
}

}  // namespace whimbrel
