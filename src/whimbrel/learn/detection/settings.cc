#include "whimbrel/learn/detection/settings.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "whimbrel/data/boxes/overlap.h"
#include "whimbrel/infer/detect.h"
#include "whimbrel/learn/image_network.h"

namespace whimbrel {
namespace {

constexpr int kMostAnchors = 36;
constexpr float kRareLogit = -4.6F;  // One in a hundred.

size_t slots_per_cell(const ModelInfo& info, size_t map_count) {
  return std::max<size_t>(1, info.anchors_px.size() / map_count);
}

void copy_head(const ModelInfo& from, std::span<const float> old_values, const ModelInfo& to,
               size_t map_count, std::span<float> values) {
  const size_t slots = slots_per_cell(to, map_count);
  const size_t channels = detector_channels(to.classes.size(), to.anchors_px.size(), map_count) / slots;
  const size_t first_class = channels - to.classes.size();
  const size_t row = values.size() / (slots * channels);
  for (size_t slot = 0; slot < slots; ++slot) {
    for (size_t channel = 0; channel < channels; ++channel) {
      size_t old_channel = channel;
      if (channel >= first_class) {
        const std::optional<int> old_label = from.find_class(to.classes[channel - first_class]);
        if (!old_label) continue;
        old_channel = first_class + *old_label;
      }
      std::copy_n(&old_values[slot * old_values.size() / slots + old_channel * row], row,
                  &values[(slot * channels + channel) * row]);
    }
  }
}

}  // namespace

DetectSettings DetectSettings::parse(const Config& config) {
  config.allow_keys({"anchors", "steps", "repeats", "box_weight", "calm_share", "mosaic", "zoom", "stretch",
                     "turn_deg", "least_visible"});
  DetectSettings settings;
  if (const Config anchors = config["anchors"]; anchors.is_list()) {
    for (const Config& anchor : anchors.items()) {
      const std::vector<double> size = anchor.numbers(2, 0.01, 10'000);
      settings.anchors_px.emplace_back(static_cast<float>(size[0]), static_cast<float>(size[1]));
    }
    settings.anchor_count = static_cast<int>(settings.anchors_px.size());
  } else {
    config.read("anchors", settings.anchor_count, 0, kMostAnchors);
  }
  config.read("steps", settings.steps, 0, 100'000'000);
  if (const Config repeats = config["repeats"]) {
    for (const Config& times : repeats.items()) settings.repeats.push_back(times.integer(1, 1000));
  }
  config.read("box_weight", settings.box_weight, 0.01, 1000);
  config.read("calm_share", settings.calm_share, 0, 1);
  Collage& collage = settings.collage;
  config.read("mosaic", collage.mosaic, 0, 1);
  config.read("stretch", collage.stretch, 0, 3);
  config.read("turn_deg", collage.turn_deg, 0, 180);
  config.read("least_visible", collage.least_visible, 0.01, 1);
  if (const Config zoom = config["zoom"]) {
    const std::vector<double> range = zoom.numbers(2, 0.1, 10);
    if (range[0] > range[1]) zoom.fail("give the least zoom first");
    collage.least_zoom = range[0];
    collage.most_zoom = range[1];
  }
  return settings;
}

Network detector_network_of(const Config& recipe, cv::Size input, int class_count) {
  const Config outputs = recipe["network"]["outputs"];
  const size_t map_count = std::max<size_t>(1, outputs.items().size());
  const int anchor_count = DetectSettings::parse(recipe["detect"]).anchor_count;
  if (anchor_count % map_count != 0)
    recipe["detect"]["anchors"].fail(
        fmt::format("give a multiple of {}, the number of the network's outputs", map_count));
  const int channels = detector_channels(class_count, anchor_count, map_count);
  Network network = parse_image_network(recipe, input, channels);
  if (network.outputs.size() != map_count) outputs.fail("name each output once");
  for (const auto& [name, value] : network.outputs) {
    const Node& node = network.nodes[value - 1];
    if (node.op != Node::Op::kConv || node.shape[0] != channels || name == "classes" || name == "values" ||
        name == "depth") {
      outputs.fail(
          fmt::format("'{}' is no map of boxes; a detector's outputs are convolutions with 'filters: "
                      "outputs' and no activation, "
                      "with names such as 'small' and 'large'",
                      name));
    }
  }
  return network;
}

void start_heads(const Network& network, const ModelInfo& info, const std::optional<StoredModel>& init,
                 Weights& weights) {
  for (const auto& output : network.outputs) {
    const std::span<float> biases = network.slice(weights, output.first + ".bias");
    const size_t channels = biases.size() / slots_per_cell(info, network.outputs.size());
    for (size_t i = 0; i < biases.size(); ++i) {
      const size_t channel = i % channels;
      if (info.anchors_px.empty() ? channel >= Slot::kBoxChannels : channel == Slot::kBoxChannels)
        biases[i] = kRareLogit;
    }
    if (!init) continue;
    for (const std::string& name : {output.first + ".weight", output.first + ".bias"})
      copy_head(init->info, init->arrays.at(name).values, info, network.outputs.size(),
                network.slice(weights, name));
  }
}

std::vector<cv::Size2f> fit_anchors(std::vector<cv::Size2f> shapes, int count) {
  std::ranges::stable_sort(shapes, {}, &cv::Size2f::area);
  std::vector<cv::Size2f> anchors(count);
  for (size_t i = 0; i < anchors.size(); ++i)
    anchors[i] = shapes[(2 * i + 1) * shapes.size() / (2 * anchors.size())];
  for (int round = 0; round < 100; ++round) {
    std::vector<cv::Size2d> sums(count);
    std::vector<double> members(count);
    for (const cv::Size2f& shape : shapes) {
      const auto nearest = std::ranges::max_element(
                               anchors, {}, [&](cv::Size2f anchor) { return shape_overlap(anchor, shape); }) -
                           anchors.begin();
      sums[nearest] += cv::Size2d(shape);
      ++members[nearest];
    }
    for (int i = 0; i < count; ++i) {
      if (members[i] > 0) anchors[i] = sums[i] / members[i];
    }
  }
  std::ranges::stable_sort(anchors, {}, &cv::Size2f::area);
  return anchors;
}

}  // namespace whimbrel
