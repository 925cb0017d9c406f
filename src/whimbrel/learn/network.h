#pragma once

// A network is data. One table (layers.cc) turns each YAML layer into a few ONNX operators; the trainer runs
// those in LibTorch and the exporter writes them out. Nothing here needs LibTorch.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "whimbrel/core/config.h"

namespace whimbrel {

// Of one sample: {channels, height, width} or {features}.
using Dimensions = std::vector<int64_t>;

int64_t element_count(const Dimensions& shape);

// An array of weights, named LAYER.weight, LAYER.bias and so on, and laid out as in PyTorch and ONNX:
// a linear layer's weight is {outputs, inputs}, row by row.
struct Parameter {
  enum class Role {
    kHidden,     // The matrix or kernel of a layer that has an activation or batch norm.
    kHead,       // That of a layer with neither.
    kOffset,     // Biases and gains, which do not decay.
    kStatistic,  // Batch norm's running mean and variance.
  };
  std::string name;
  Dimensions shape;
  Role role = Role::kOffset;
  float initial_mean = 0;
  float initial_deviation = 0;
  size_t offset = 0;  // In Weights.

  size_t size() const { return element_count(shape); }
};

// All of a network's parameters, end to end.
using Weights = std::vector<float>;

// Added to the variance by `standardise`, so that it does not blow up the noise of a blank image.
constexpr float kStandardiseEpsilon = 4e-3F;

constexpr float kBatchNormEpsilon = 1e-5F;  // ONNX's default.
constexpr float kLeakySlope = 0.1F;         // As in Darknet.

struct Node {
  enum class Op {
    kConv,
    kBatchNorm,
    kGemm,
    kRelu,
    kTanh,
    kSigmoid,
    kLeakyRelu,
    kRelu6,
    kHardSigmoid,
    kHardSwish,
    kMaxPool,
    kAveragePool,
    kGlobalAveragePool,
    kFlatten,
    kReshape,
    kDropout,
    kAdd,
    kMultiply,
    kConcat,
    kResize,
    kDepthToSpace,
    kStandardise,
    kLocalContrast,
  };
  Op op = Op::kRelu;
  std::string name;             // Of the value that it makes.
  std::vector<int> inputs;      // Values: 0 is the network's input, and node i makes value i + 1.
  std::vector<int> parameters;  // Further operands, from Network::parameters.
  Dimensions shape;
  int kernel = 1;
  int stride = 1;  // Also the factor of kResize and kDepthToSpace.
  int padding = 0;
  int end_padding = 0;  // More of it, on the right and at the bottom.
  int dilation = 1;
  int groups = 1;
  double drop_rate = 0;

  std::string layer() const { return name.substr(0, name.rfind('/')); }
};

struct Network {
  // Reads a recipe's `network` section (docs/formats.md). A layer's size may be the word `outputs`, which
  // stands for `output_count`: the number of classes or actions. For example:
  //   layers:
  //     - {name: hidden, type: linear, units: 64, activation: tanh}
  //     - {name: action, type: linear, units: outputs}
  //   outputs: [action]
  static Network parse(const Config& config, const Dimensions& input, int output_count);

  const Dimensions& shape_of(int value) const { return value == 0 ? input : nodes[value - 1].shape; }
  size_t weight_count() const;
  int64_t multiply_adds() const;

  // Training leaves this layer and all before it as they are, batch norm's statistics too. Throws InputError
  // if there is no such layer, or if an output would have nothing left to learn.
  void freeze_through(const std::string& layer);
  bool is_frozen(size_t parameter) const { return parameter < frozen_parameters; }

  Weights initial_weights(uint64_t seed) const;

  // The part of `weights` that holds the named parameter.
  std::span<float> slice(Weights& weights, const std::string& name) const;

  Dimensions input;
  std::vector<Node> nodes;
  std::vector<Parameter> parameters;
  std::map<std::string, int> outputs;  // Values, by the name of their layer.
  size_t frozen_nodes = 0;             // The first ones.
  size_t frozen_parameters = 0;
};

}  // namespace whimbrel
