#include "whimbrel/learn/cpu/block.h"

#include <algorithm>
#include <cmath>

namespace whimbrel::cpu {
namespace {

using Op = Node::Op;

float inverse_deviation(float variance) { return 1 / std::sqrt(variance + kBatchNormEpsilon); }

}  // namespace

Block::Block(const Network& network, const Node& node, bool in_bfloat16)
    : convolution_(node, network.shape_of(node.inputs[0]), in_bfloat16),
      in_bfloat16_(in_bfloat16),
      channels_(static_cast<int>(node.shape[0])),
      pixels_(element_count(node.shape) / channels_),
      kernel_(&network.parameters[node.parameters[0]]),
      bias_(node.parameters.size() > 1 ? &network.parameters[node.parameters[1]] : nullptr) {}

std::optional<Block> Block::at(const Network& network, size_t node, bool in_bfloat16) {
  const Node& first = network.nodes[node];
  if (!Convolution::supports(first, network.shape_of(first.inputs[0]))) return std::nullopt;
  Block block(network, first, in_bfloat16);
  // No other layer can read the values inside this one.
  const auto take = [&](Op op) -> const Node* {
    const size_t next = node + block.node_count_;
    if (next == network.nodes.size() || network.nodes[next].op != op ||
        network.nodes[next].layer() != first.layer())
      return nullptr;
    ++block.node_count_;
    return &network.nodes[next];
  };
  if (const Node* norm = take(Op::kBatchNorm)) {
    block.gain_ = &network.parameters[norm->parameters[0]];
    block.bias_ = &network.parameters[norm->parameters[1]];
    block.mean_ = &network.parameters[norm->parameters[2]];
    block.variance_ = &network.parameters[norm->parameters[3]];
  }
  if (take(Op::kRelu) != nullptr) {
    block.plain_.slope = 0;
  } else if (take(Op::kLeakyRelu) != nullptr) {
    block.plain_.slope = kLeakySlope;
  } else if (take(Op::kRelu6) != nullptr) {
    block.plain_.slope = 0;
    block.plain_.cap = 6;
  }
  return block;
}

void Block::load(const Weights& weights, bool for_input_errors) {
  convolution_.load(std::span(weights).subspan(kernel_->offset, kernel_->size()), for_input_errors);
  const auto copy = [&](const Parameter* parameter, float otherwise) {
    std::vector<float> values(padded(channels_), otherwise);
    if (parameter != nullptr) std::copy_n(&weights[parameter->offset], channels_, values.begin());
    return values;
  };
  plain_.scale = copy(gain_, 1);
  plain_.shift = copy(bias_, 0);
  stored_ = gain_ == nullptr ? plain_ : normalising({copy(mean_, 0), copy(variance_, 1)});
}

Map Block::map_of(std::byte* values, int samples) const {
  return {in_bfloat16_, values, samples * pixels_, channels_};
}

Activation Block::normalising(const Moments& moments) const {
  Activation activation = plain_;
  for (int channel = 0; channel < channels_; ++channel) {
    activation.scale[channel] *= inverse_deviation(moments.second[channel]);
    activation.shift[channel] -= activation.scale[channel] * moments.first[channel];
  }
  return activation;
}

void Block::infer(const std::byte* x, int samples, std::byte* y) const {
  convolution_.forward(x, samples, &stored_, y);
}

Block::Trace Block::forward(const std::byte* x, int samples, std::byte* z, std::byte* y,
                            Weights& gradient) const {
  convolution_.forward(x, samples, nullptr, z);
  const Map map = map_of(z, samples);
  Trace trace{plain_, {std::vector<float>(padded(channels_))}};
  if (gain_ != nullptr) {
    trace.moments = measure(map);
    trace.activation = normalising(trace.moments);
    const float unbiased =
        static_cast<float>(map.rows) / static_cast<float>(std::max<size_t>(1, map.rows - 1));
    for (int channel = 0; channel < channels_; ++channel) {
      gradient[mean_->offset + channel] = trace.moments.first[channel];
      gradient[variance_->offset + channel] = unbiased * trace.moments.second[channel];
    }
  }
  activate(map, trace.activation, y);
  return trace;
}

void Block::backward(const Trace& trace, const std::byte* x, int samples, std::byte* z,
                     const std::byte* y_errors, std::byte* x_errors, Weights& gradient) const {
  const Map map = map_of(z, samples);
  const Moments sums = sum_errors(map, trace.activation, y_errors, trace.moments.first.data());
  std::copy_n(sums.first.begin(), channels_, &gradient[bias_->offset]);
  // Batch norm takes out of the errors their mean, and their share that lies along z.
  Moments line{std::vector<float>(padded(channels_)), std::vector<float>(padded(channels_))};
  for (int channel = 0; gain_ != nullptr && channel < channels_; ++channel) {
    const float inverse = inverse_deviation(trace.moments.second[channel]);
    const float share = -trace.activation.scale[channel] / static_cast<float>(map.rows);
    gradient[gain_->offset + channel] = inverse * sums.second[channel];
    line.second[channel] = share * inverse * inverse * sums.second[channel];
    line.first[channel] = share * sums.first[channel] - line.second[channel] * trace.moments.first[channel];
  }
  pass_errors(map, trace.activation, y_errors, line, z);
  convolution_.kernel_gradient(x, z, samples, std::span(gradient).subspan(kernel_->offset, kernel_->size()));
  if (x_errors != nullptr) convolution_.input_errors(z, samples, x_errors);
}

}  // namespace whimbrel::cpu
