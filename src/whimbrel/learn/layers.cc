#include "whimbrel/learn/layers.h"

#include <fmt/ranges.h>

#include "whimbrel/core/error.h"
#include "whimbrel/learn/layer_builder.h"
#include "whimbrel/learn/local_contrast.h"

namespace whimbrel {
namespace {

using Op = Node::Op;
using Role = Parameter::Role;

Dimensions after_window(const Layer& layer, const Node& node, int64_t channels) {
  const Dimensions in = layer.map_shape();
  const int64_t lost = node.dilation * (node.kernel - 1) + 1 - 2 * node.padding - node.end_padding;
  if (in[1] < lost || in[2] < lost) {
    layer.config.fail(fmt::format(
        "its window does not fit a map of {}x{}; use a larger image or fewer strides", in[2], in[1]));
  }
  return {channels, (in[1] - lost) / node.stride + 1, (in[2] - lost) / node.stride + 1};
}

void conv(Layer& layer) {
  Node node{.op = Op::kConv,
            .kernel = layer.integer("kernel", 3, 31),
            .stride = layer.integer("stride", 1, 31),
            .dilation = layer.integer("dilation", 1, 64),
            .groups = layer.integer("groups", 1, kMostChannels)};
  const Config padding = layer.config["padding"];
  if (!padding || padding.choice({"same", "valid"}) == "same") {
    node.padding = std::max(0, node.dilation * (node.kernel - 1) + 2 - node.stride) / 2;
  }
  const int64_t channels = layer.map_shape()[0];
  const int filters = layer.size("filters");
  if (channels % node.groups != 0 || filters % node.groups != 0) {
    layer.config["groups"].fail(
        fmt::format("must divide both {} input channels and {} filters", channels, filters));
  }
  node.shape = after_window(layer, node, filters);
  emit_weighted(layer, node, {filters, channels / node.groups, node.kernel, node.kernel});
}

void flatten(Layer& layer) {
  if (layer.shape().size() > 1) layer.emit({.op = Op::kFlatten, .shape = {element_count(layer.shape())}});
}

void linear(Layer& layer) {
  flatten(layer);
  const int units = layer.size("units");
  emit_weighted(layer, {.op = Op::kGemm, .shape = {units}}, {units, layer.shape()[0]});
}

template <Op kPool>
void pool(Layer& layer) {
  Node node{.op = kPool, .kernel = layer.integer("kernel", 2, 64)};
  node.stride = layer.integer("stride", node.kernel, 64);
  if (const Config padding = layer.config["padding"];
      padding && padding.choice({"same", "valid"}) == "same") {
    node.padding = (node.kernel - 1) / 2;
    if (node.stride == 1) node.end_padding = node.kernel - 1 - 2 * node.padding;
  }
  node.shape = after_window(layer, node, layer.shape()[0]);
  layer.emit(node);
}

void global_pool(Layer& layer) {
  layer.emit({.op = Op::kGlobalAveragePool, .shape = {layer.map_shape()[0], 1, 1}});
}

void dropout(Layer& layer) {
  layer.emit({.op = Op::kDropout, .shape = layer.shape(), .drop_rate = layer.config["rate"].number(0, 0.95)});
}

template <Op kCombine>
void combine(Layer& layer) {
  const int first = layer.values[0];
  const Dimensions shape = layer.shape();
  const Dimensions per_channel = {shape[0], 1, 1};
  layer.values = {layer.values[1]};
  if (shape.size() == 3 && layer.shape() == Dimensions{shape[0]})
    layer.emit({.op = Op::kReshape, .shape = per_channel});
  if (layer.shape() != shape && (shape.size() != 3 || layer.shape() != per_channel)) {
    layer.config.fail(
        fmt::format("cannot combine {} with {}; the second needs the first's shape, or one value for each of "
                    "its channels",
                    layer.shape(), shape));
  }
  layer.values.insert(layer.values.begin(), first);
  layer.emit({.op = kCombine, .shape = shape});
  activate(layer);
}

void concat(Layer& layer) {
  Dimensions shape = layer.shape();
  const Dimensions other = layer.network.shape_of(layer.values[1]);
  if (!std::equal(shape.begin() + 1, shape.end(), other.begin() + 1, other.end())) {
    layer.config.fail(fmt::format("cannot join {} and {}; they may differ only in channels", shape, other));
  }
  shape[0] += other[0];
  layer.emit({.op = Op::kConcat, .shape = shape});
}

template <Op kEnlarge>
void enlarge(Layer& layer) {
  const Dimensions in = layer.map_shape();
  const int factor = layer.integer("factor", 2, 16);
  const int channels_per_cell = kEnlarge == Op::kDepthToSpace ? factor * factor : 1;
  if (in[0] % channels_per_cell != 0)
    layer.config.fail(fmt::format("its input needs a multiple of {} channels", channels_per_cell));
  layer.emit({.op = kEnlarge,
              .shape = {in[0] / channels_per_cell, in[1] * factor, in[2] * factor},
              .stride = factor});
}

void position_bias(Layer& layer) {
  layer.emit({.op = Op::kAdd,
              .parameters = {layer.parameter("bias", layer.map_shape(), Role::kOffset)},
              .shape = layer.shape()});
}

void standardise(Layer& layer) { layer.emit({.op = Op::kStandardise, .shape = layer.map_shape()}); }

void even_contrast(Layer& layer) {
  const Dimensions in = layer.map_shape();
  if (!layer.network.parameters.empty() || in[0] != local_contrast::kChannels) {
    layer.config.fail("this layer works on the image; put it before any layer with weights");
  }
  if (in[1] % local_contrast::kBlock != 0 || in[2] % local_contrast::kBlock != 0) {
    layer.config.fail(
        fmt::format("the image's width and height must be multiples of {}", local_contrast::kBlock));
  }
  layer.emit({.op = Op::kLocalContrast, .shape = in});
}

struct LayerType {
  void (*build)(Layer&);
  std::vector<std::string> keys;
  size_t input_count = 1;
};

const std::map<std::string, LayerType> kLayerTypes = {
    {"conv",
     {conv, {"filters", "kernel", "stride", "dilation", "groups", "padding", "batch_norm", "activation"}}},
    {"linear", {linear, {"units", "batch_norm", "activation"}}},
    {"max_pool", {pool<Op::kMaxPool>, {"kernel", "stride", "padding"}}},
    {"average_pool", {pool<Op::kAveragePool>, {"kernel", "stride"}}},
    {"global_pool", {global_pool, {}}},
    {"flatten", {flatten, {}}},
    {"dropout", {dropout, {"rate"}}},
    {"add", {combine<Op::kAdd>, {"activation"}, 2}},
    {"multiply", {combine<Op::kMultiply>, {"activation"}, 2}},
    {"concat", {concat, {}, 2}},
    {"upsample", {enlarge<Op::kResize>, {"factor"}}},
    {"pixel_shuffle", {enlarge<Op::kDepthToSpace>, {"factor"}}},
    {"position_bias", {position_bias, {}}},
    {"standardise", {standardise, {}}},
    {"local_contrast", {even_contrast, {}}},
};

LayerType type_of(const Config& layer) {
  std::vector<std::string> type_names;
  type_names.reserve(kLayerTypes.size());
  for (const auto& entry : kLayerTypes) type_names.push_back(entry.first);
  LayerType type = kLayerTypes.at(layer["type"].choice(type_names));
  type.keys.insert(type.keys.end(), {"name", "type", "from"});
  layer.allow_keys(type.keys);
  return type;
}

}  // namespace

void check_layer_keys(const Config& layer) { type_of(layer); }

int add_layer(Network& network, const Config& layer, const std::string& name, const std::vector<int>& inputs,
              int output_count) {
  const LayerType type = type_of(layer);
  if (inputs.size() != type.input_count) {
    layer["from"].fail(type.input_count == 1 ? "name one layer" : "name two layers, such as [a, b]");
  }
  Layer building{network, layer, name, inputs, output_count};
  type.build(building);
  return building.values.front();
}

}  // namespace whimbrel
