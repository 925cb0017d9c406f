#include "whimbrel/learn/layer_builder.h"

#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

using Op = Node::Op;
using Role = Parameter::Role;

const std::map<std::string, Op> kActivations = {
    {"relu", Op::kRelu},           {"tanh", Op::kTanh},
    {"sigmoid", Op::kSigmoid},     {"leaky_relu", Op::kLeakyRelu},
    {"relu6", Op::kRelu6},         {"hard_sigmoid", Op::kHardSigmoid},
    {"hard_swish", Op::kHardSwish}};

std::string activation_of(const Layer& layer) {
  std::vector<std::string> names = {"none"};
  for (const auto& entry : kActivations) names.push_back(entry.first);
  const Config given = layer.config["activation"];
  return given ? given.choice(names) : "none";
}

}  // namespace

Dimensions Layer::map_shape() const {
  if (shape().size() != 3) config.fail("this layer needs a map, and its input is a vector");
  return shape();
}

int Layer::integer(const std::string& key, int value, int most) const {
  config.read(key, value, 1, most);
  return value;
}

int Layer::size(const std::string& key) const {
  return lower_case(config[key].text()) == "outputs" ? output_count : config[key].integer(1, kMostChannels);
}

int Layer::parameter(const std::string& suffix, const Dimensions& of, Role role, float mean,
                     float deviation) {
  network.parameters.push_back({name + "." + suffix, of, role, mean, deviation, network.weight_count()});
  return static_cast<int>(network.parameters.size()) - 1;
}

void Layer::emit(Node node) {
  node.name = fmt::format("{}/{}", name, network.nodes.size());
  node.inputs = values;
  network.nodes.push_back(node);
  values = {static_cast<int>(network.nodes.size())};
}

void activate(Layer& layer) {
  if (const auto op = kActivations.find(activation_of(layer)); op != kActivations.end())
    layer.emit({.op = op->second, .shape = layer.shape()});
}

void emit_batch_norm(Layer& layer) {
  const Dimensions channels = {layer.shape()[0]};
  layer.emit({.op = Op::kBatchNorm,
              .parameters = {layer.parameter("gain", channels, Role::kOffset, 1),
                             layer.parameter("bias", channels, Role::kOffset),
                             layer.parameter("mean", channels, Role::kStatistic),
                             layer.parameter("variance", channels, Role::kStatistic, 1)},
              .shape = layer.shape()});
}

void emit_weighted(Layer& layer, Node node, const Dimensions& weight_shape) {
  const bool batch_norm = layer.config["batch_norm"] && layer.config["batch_norm"].boolean();
  const bool is_head = !batch_norm && activation_of(layer) == "none";
  const Dimensions channels = {weight_shape[0]};
  const auto fan_in = static_cast<float>(element_count(weight_shape)) / static_cast<float>(channels[0]);
  node.parameters = {layer.parameter("weight", weight_shape, is_head ? Role::kHead : Role::kHidden, 0,
                                     (is_head ? 0.3F : 1) / std::sqrt(fan_in))};
  if (!batch_norm) node.parameters.push_back(layer.parameter("bias", channels, Role::kOffset));
  layer.emit(node);
  if (batch_norm) emit_batch_norm(layer);
  activate(layer);
}

}  // namespace whimbrel
