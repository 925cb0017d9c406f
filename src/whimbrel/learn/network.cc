#include "whimbrel/learn/network.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "whimbrel/core/error.h"
#include "whimbrel/core/random.h"
#include "whimbrel/core/text.h"
#include "whimbrel/learn/backbone.h"
#include "whimbrel/learn/layers.h"

namespace whimbrel {
namespace {

constexpr size_t kMostLayers = 1000;
constexpr size_t kMostWeights = 100'000'000;
constexpr int64_t kMostActivations = 50'000'000;  // For one sample.

// A layer, or the input, and the places in the list of those that it reads.
struct Wiring {
  std::string name;
  std::vector<int> sources;
  bool needed = false;
};

int find_layer(const std::vector<Wiring>& layers, const Config& name) {
  std::vector<std::string> names(layers.size());
  std::ranges::transform(layers, names.begin(), &Wiring::name);
  return static_cast<int>(std::ranges::find(names, name.choice(names)) - names.begin());
}

std::vector<Wiring> wire(const std::vector<Config>& layers) {
  std::vector<Wiring> wiring = {{.name = "input"}};
  for (const Config& layer : layers) {
    Wiring next{.name =
                    layer["name"] ? lower_case(layer["name"].text()) : fmt::format("layer{}", wiring.size())};
    if (next.name.empty() ||
        next.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos) {
      layer["name"].fail("use only letters, digits, '_' and '-'");
    }
    if (std::ranges::count(wiring, next.name, &Wiring::name) > 0)
      layer["name"].fail("this name is taken; choose another");
    if (const Config from = layer["from"]) {
      for (const Config& source : from.is_list() ? from.items() : std::vector{from})
        next.sources.push_back(find_layer(wiring, source));
    } else {
      next.sources = {static_cast<int>(wiring.size()) - 1};
    }
    wiring.push_back(next);
  }
  return wiring;
}

}  // namespace

int64_t element_count(const Dimensions& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Network Network::parse(const Config& config, const Dimensions& input, int output_count) {
  config.allow_keys({"backbone", "weights", "layers", "outputs"});
  std::vector<Config> layers = config["layers"].items();
  if (layers.empty() || layers.size() > kMostLayers)
    config["layers"].fail(fmt::format("list 1 to {} layers", kMostLayers));
  std::ranges::for_each(layers, check_layer_keys);
  const std::vector<Config> outputs = config["outputs"].items();
  if (outputs.empty()) config["outputs"].fail("list the names of the output layers, such as [classes]");

  const std::optional<Backbone> backbone = Backbone::of(config);
  if (backbone) {
    if (input.size() != 3) config["backbone"].fail("a backbone takes images, and this network does not");
    for (const Backbone::Part& part : backbone->parts | std::views::reverse)
      layers.insert(layers.begin(), part.layer);
  }

  // Layers that no output needs are left out, so a recipe drops a head by dropping its output.
  std::vector<Wiring> wiring = wire(layers);
  for (const Config& output : outputs) wiring[find_layer(wiring, output)].needed = true;
  for (auto layer = wiring.rbegin(); layer != wiring.rend(); ++layer) {
    for (const int source : layer->sources) wiring[source].needed |= layer->needed;
  }

  Network network{.input = input};
  std::vector<int> values(wiring.size());
  if (backbone) values[0] = Backbone::add_normalisation(network);
  int64_t activations = 0;
  for (size_t i = 1; i < wiring.size(); ++i) {
    if (!wiring[i].needed) continue;
    std::vector<int> inputs = wiring[i].sources;
    for (int& source : inputs) source = values[source];
    values[i] = add_layer(network, layers[i - 1], wiring[i].name, inputs, output_count);
    activations += element_count(network.shape_of(values[i]));
    if (network.weight_count() > kMostWeights || activations > kMostActivations) {
      layers[i - 1].fail(fmt::format("the network passes {} weights or {} activations here; make it smaller",
                                     kMostWeights, kMostActivations));
    }
  }
  for (const Config& output : outputs) {
    const int layer = find_layer(wiring, output);
    if (layer == 0) output.fail("this is the input itself; name a layer");
    network.outputs[wiring[layer].name] = values[layer];
  }
  if (backbone) network.freeze_through(kNormalisationLayer);
  return network;
}

size_t Network::weight_count() const {
  return parameters.empty() ? 0 : parameters.back().offset + parameters.back().size();
}

int64_t Network::multiply_adds() const {
  int64_t total = 0;
  for (const Node& node : nodes) {
    if (node.op != Node::Op::kConv && node.op != Node::Op::kGemm) continue;
    total +=
        element_count(parameters[node.parameters[0]].shape) * (element_count(node.shape) / node.shape[0]);
  }
  return total;
}

Weights Network::initial_weights(uint64_t seed) const {
  Weights weights(weight_count());
  for (const Parameter& parameter : parameters) {
    Random random = Random(seed, "weights").fork(parameter.name);
    for (float& weight : slice(weights, parameter.name)) {
      weight = static_cast<float>(random.normal(parameter.initial_mean, parameter.initial_deviation));
    }
  }
  return weights;
}

std::span<float> Network::slice(Weights& weights, const std::string& name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  if (found == parameters.end()) throw InputError("the network has no parameter '{}'", name);
  return std::span(weights).subspan(found->offset, found->size());
}

}  // namespace whimbrel
