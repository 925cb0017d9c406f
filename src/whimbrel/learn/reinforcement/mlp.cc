#include "whimbrel/learn/reinforcement/mlp.h"

#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/learn/onnx_file.h"

namespace whimbrel {

Mlp::Mlp(const Config& network, int inputs, int outputs, double head_gain, Random random)
    : network_(network) {
  const Network graph = Network::parse(network, {inputs}, outputs);
  size_t size = 0;
  for (int value = 0; const Node& node : graph.nodes) {
    const bool chained = node.inputs == std::vector{value++};
    const bool after_linear = !layers_.empty() && layers_.back().activation == Activation::kNone;
    if (chained && node.op == Node::Op::kGemm && node.parameters.size() == 2) {
      const std::string& weight = graph.parameters[node.parameters[0]].name;
      const int units = static_cast<int>(node.shape[0]);
      const int stride = (units + kColumnMultiple - 1) / kColumnMultiple * kColumnMultiple;
      layers_.push_back({weight.substr(0, weight.rfind('.')), inputs, units, stride, size});
      size = layers_.back().at(inputs + 1, 0);
      inputs = units;
    } else if (chained && after_linear && (node.op == Node::Op::kTanh || node.op == Node::Op::kRelu)) {
      layers_.back().activation = node.op == Node::Op::kTanh ? Activation::kTanh : Activation::kRelu;
    } else {
      network.fail("reinforcement learning takes a chain of linear layers, with tanh or relu");
    }
  }
  if (layers_.empty() || inputs != outputs || layers_.back().activation != Activation::kNone ||
      graph.outputs.size() != 1 || graph.outputs.begin()->second != std::ssize(graph.nodes)) {
    network.fail("the one output must be the last layer, with `units: outputs` and no activation");
  }
  weights_.resize(size);
  for (const Layer& layer : layers_) {
    const double deviation = (&layer == &layers_.back() ? head_gain : 1) / std::sqrt(layer.inputs);
    for (int i = 0; i < layer.inputs * layer.outputs; ++i) {
      weights_[layer.at(i / layer.outputs, i % layer.outputs)] =
          static_cast<float>(random.normal(0, deviation));
    }
  }
  transpose();
}

void Mlp::forward(const float* inputs, int row_step, int rows, Pass& pass) const {
  pass.inputs_ = {inputs, row_step, 1};
  pass.rows_ = rows;
  pass.outputs_ = layers_.back().outputs;
  pass.stride_ = layers_.back().stride;
  pass.values_.resize(layers_.size());
  pass.errors_.resize(layers_.size());
  Strided left = pass.inputs_;
  for (size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = layers_[i];
    AlignedFloats& values = pass.values_[i];
    values.resize(static_cast<size_t>(rows) * layer.stride);
    pass.errors_[i].resize(values.size());
    multiply({left, &weights_[layer.first], values.data(), rows, layer.inputs, layer.stride,
              &weights_[layer.at(layer.inputs, 0)], 0});
    activate(layer.activation, values.data(), values.size());
    left = {values.data(), layer.stride, 1};
  }
}

void Mlp::backward(Pass& pass, AlignedFloats& gradient) const {
  constexpr float kOne = 1;
  for (size_t i = layers_.size(); i-- > 0;) {
    const Layer& layer = layers_[i];
    const float* errors = pass.errors_[i].data();
    const Strided inputs =
        i == 0 ? pass.inputs_ : Strided{pass.values_[i - 1].data(), layers_[i - 1].stride, 1};
    float* of_weights = &gradient[layer.first];
    float* of_biases = &gradient[layer.at(layer.inputs, 0)];
    multiply({{inputs.values, 1, inputs.row_step},
              errors,
              of_weights,
              layer.inputs,
              pass.rows_,
              layer.stride,
              of_weights,
              layer.stride});
    multiply({{&kOne, 0, 0}, errors, of_biases, 1, pass.rows_, layer.stride, of_biases, 0});
    if (i == 0) break;
    AlignedFloats& earlier = pass.errors_[i - 1];
    const int stride = layers_[i - 1].stride;
    const float* zeros = &layer.transposed[static_cast<size_t>(layer.outputs) * stride];
    multiply({{errors, layer.stride, 1},
              layer.transposed.data(),
              earlier.data(),
              pass.rows_,
              layer.outputs,
              stride,
              zeros,
              0});
    multiply_by_slope(layers_[i - 1].activation, inputs.values, earlier.data(), earlier.size());
  }
}

void Mlp::move_by(const Eigen::ArrayXf& change) {
  as_array(weights_) += change;
  transpose();
}

// Each copy ends with a row of zeros, from which the backward product starts.
void Mlp::transpose() {
  for (size_t i = 1; i < layers_.size(); ++i) {
    Layer& layer = layers_[i];
    const size_t stride = layers_[i - 1].stride;
    layer.transposed.resize((layer.outputs + 1) * stride);
    for (int output = 0; output < layer.outputs; ++output) {
      for (int input = 0; input < layer.inputs; ++input) {
        layer.transposed[output * stride + input] = weights_[layer.at(input, output)];
      }
    }
  }
}

std::string Mlp::to_onnx(int outputs, const ModelInfo& info) const {
  if (!std::ranges::all_of(weights_, [](float weight) { return std::isfinite(weight); })) {
    throw JobError("training diverged; lower the recipe's learning_rate");
  }
  const Network graph = Network::parse(network_, {layers_.front().inputs}, outputs);
  Weights stored(graph.weight_count());
  for (const Layer& layer : layers_) {
    const std::span<float> matrix = graph.slice(stored, layer.name + ".weight");
    const std::span<float> biases = graph.slice(stored, layer.name + ".bias");
    for (int i = 0; i < std::ssize(matrix); ++i)
      matrix[i] = weights_[layer.at(i % layer.inputs, i / layer.inputs)];
    for (int i = 0; i < std::ssize(biases); ++i) biases[i] = weights_[layer.at(layer.inputs, i)];
  }
  return whimbrel::to_onnx(graph, stored, {}, info);
}

void Mlp::load(const std::string& model, int outputs) {
  StoredModel stored = read_onnx(model);
  for (const Layer& layer : layers_) {
    const std::vector<float>& matrix = stored.arrays[layer.name + ".weight"].values;
    const std::vector<float>& biases = stored.arrays[layer.name + ".bias"].values;
    const int units = &layer == &layers_.back() ? outputs : layer.outputs;
    if (std::ssize(biases) != units || std::ssize(matrix) != units * layer.inputs) {
      throw InputError("{} has no layer '{}' of this recipe's size; start from a model of the same recipe",
                       model, layer.name);
    }
    for (int i = 0; i < std::ssize(matrix); ++i)
      weights_[layer.at(i % layer.inputs, i / layer.inputs)] = matrix[i];
    for (int i = 0; i < units; ++i) weights_[layer.at(layer.inputs, i)] = biases[i];
  }
  transpose();
}

Adam::Adam(size_t size, double longest)
    : longest_(longest), mean_(Eigen::ArrayXf::Zero(static_cast<Eigen::Index>(size))), mean_square_(mean_) {}

const Eigen::ArrayXf& Adam::step(const Eigen::Ref<const Eigen::ArrayXf>& gradient, double learning_rate) {
  constexpr float kFloor = 1e-15F;  // Keeps the moments of idle weights from becoming denormal, and slow.
  const auto scale = static_cast<float>(longest_ / std::max<double>(gradient.matrix().norm(), longest_));
  ++steps_;
  mean_ = 0.9F * mean_ + 0.1F * scale * gradient + kFloor;
  mean_square_ = 0.999F * mean_square_ + 0.001F * (scale * gradient).square() + kFloor * kFloor;
  const double rate = learning_rate * std::sqrt(1 - std::pow(0.999, steps_)) / (1 - std::pow(0.9, steps_));
  change_ = static_cast<float>(-rate) * mean_ / (mean_square_.sqrt() + 1e-7F);
  return change_;
}

}  // namespace whimbrel
