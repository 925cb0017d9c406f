#include "whimbrel/learn/trainer/replica.h"

#include <ATen/core/Tensor.h>
#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/batch_norm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/hardsigmoid.h>
#include <ATen/ops/hardswish.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/pixel_shuffle.h>
#include <ATen/ops/upsample_nearest2d.h>
#include <torch/csrc/autograd/autograd.h>

#include <bit>

#include "whimbrel/learn/local_contrast.h"

namespace whimbrel {
namespace {

using at::Tensor;
using Op = Node::Op;
using Role = Parameter::Role;

constexpr double kBatchNormEpsilon = 1e-5;  // ONNX's default.

Tensor view_of(Weights& weights, const Parameter& parameter) {
  return at::from_blob(&weights[parameter.offset], parameter.shape);
}

// A normalised byte has eight significant bits, so its bfloat16 is exactly the top half of its float.
template <class Bits>
void normalise(std::span<const uint8_t> pixels, Bits* __restrict out) {
  for (const uint8_t pixel : pixels) {
    *out++ = std::bit_cast<uint32_t>((pixel - kPixelMean) * kPixelGain) >> (32 - 8 * sizeof(Bits));
  }
}

// The bytes' own order is channels-last, which the convolutions are fastest in.
Tensor input_of(const Shard& shard, const Shape& shape, at::ScalarType type) {
  const Tensor input = at::empty({static_cast<int64_t>(shard.samples), shape[1], shape[2], shape[0]}, type);
  if (type == at::kFloat) {
    normalise(shard.pixels, static_cast<uint32_t*>(input.data_ptr()));
  } else {
    normalise(shard.pixels, static_cast<uint16_t*>(input.data_ptr()));
  }
  return input.permute({0, 3, 1, 2});
}

Tensor dropped_out(const Tensor& x, double rate, Random& random) {
  std::vector<float> mask(x.numel());
  for (float& kept : mask) kept = random.chance(rate) ? 0 : static_cast<float>(1 / (1 - rate));
  return x.mul(at::from_blob(mask.data(), x.sizes()).to(x.scalar_type(), false, true));
}

// `in` holds the node's inputs and then its parameters, as in ONNX. `random` is null outside training.
Tensor apply(const Node& node, const std::vector<Tensor>& in, Random* random) {
  const Tensor& x = in[0];
  const Tensor bias = in.size() > 2 ? in[2] : Tensor();
  switch (node.op) {
    case Op::kConv:
      return at::conv2d(x, in[1], bias, node.stride, node.padding, node.dilation, node.groups);
    case Op::kBatchNorm:
      return at::batch_norm(x, in[1], bias, in[3], in[4], random != nullptr, 1, kBatchNormEpsilon, false);
    case Op::kGemm:
      return at::linear(x, in[1], bias);
    case Op::kRelu:
      return x.relu_();  // An activation is its input's only reader.
    case Op::kTanh:
      return x.tanh();
    case Op::kSigmoid:
      return x.sigmoid();
    case Op::kLeakyRelu:
      return at::leaky_relu(x, kLeakySlope);
    case Op::kRelu6:
      return x.clamp(0, 6);
    case Op::kHardSigmoid:
      return at::hardsigmoid(x);
    case Op::kHardSwish:
      return at::hardswish(x);
    case Op::kMultiply:
      return x.mul(in[1].to(x.scalar_type()));
    case Op::kMaxPool:  // LibTorch pads all sides alike, so the surplus is cut off.
      return at::max_pool2d(x, node.kernel, node.stride, node.padding + node.end_padding)
          .slice(2, node.end_padding)
          .slice(3, node.end_padding);
    case Op::kAveragePool:
      return at::avg_pool2d(x, node.kernel, node.stride);
    case Op::kGlobalAveragePool:
      return x.mean({2, 3}, true);
    case Op::kFlatten:
      return x.flatten(1);
    case Op::kReshape:
      return x.unflatten(1, node.shape);
    case Op::kDropout:
      return random != nullptr ? dropped_out(x, node.drop_rate, *random) : x;
    case Op::kAdd:
      return x.add(in[1].to(x.scalar_type()));
    case Op::kConcat:
      return at::cat(in, 1);
    case Op::kResize:
      return at::upsample_nearest2d(x, {node.shape[1], node.shape[2]});
    case Op::kStandardise: {
      const Tensor channels_last = x.permute({0, 2, 3, 1});
      return at::layer_norm(channels_last, channels_last.sizes().slice(1), {}, {}, kStandardiseEpsilon)
          .permute({0, 3, 1, 2});
    }
    case Op::kLocalContrast: {
      const Tensor result = x.to(x.scalar_type(), false, true, at::MemoryFormat::ChannelsLast);
      for (int64_t sample = 0; sample < x.size(0); ++sample) {  // One image stays in the cache.
        const Tensor image = result[sample].to(at::kFloat);
        local_contrast::apply({image.data_ptr<float>(), static_cast<size_t>(image.numel())},
                              static_cast<int>(x.size(3)));
        result[sample].copy_(image);
      }
      return result;
    }
    case Op::kDepthToSpace:
      return at::pixel_shuffle(x, node.stride);
  }
  throw std::logic_error("an operator has no LibTorch form");
}

}  // namespace

struct Replica::Tensors {
  struct Pass {
    Tally tally;
    std::vector<Tensor> outputs;
    std::vector<Tensor> output_gradients;
  };

  Pass forward(const Shard& shard, const std::vector<Tensor>& operands, Random* random) const {
    const Network& network = task.network;

    std::vector<Tensor> values = {input_of(shard, network.input, type)};
    for (const Node& node : network.nodes) {
      std::vector<Tensor> in;
      in.reserve(node.inputs.size() + node.parameters.size());
      for (const int value : node.inputs) in.push_back(values[value]);
      for (const int parameter : node.parameters) in.push_back(operands[parameter]);
      values.push_back(apply(node, in, values.size() > network.frozen_nodes ? random : nullptr));
    }
    Pass pass;
    Outputs outputs;
    for (const auto& [name, value] : network.outputs) {
      pass.outputs.push_back(values[value]);
      const Tensor& copy = pass.output_gradients.emplace_back(
          values[value].detach().to(at::kFloat, false, true, at::MemoryFormat::Contiguous));
      outputs[name] = std::span(copy.data_ptr<float>(), copy.numel());
    }
    pass.tally = shard.judge(outputs);
    pass.tally.samples = static_cast<double>(shard.samples);
    for (Tensor& gradient : pass.output_gradients) gradient = gradient.div_(pass.tally.samples).to(type);
    return pass;
  }

  const Task& task;
  at::ScalarType type;
  std::vector<Tensor> parameters;
};

Replica::Replica(const Task& task, Weights& weights, Mode mode) {
  tensors_ =
      std::make_unique<Tensors>(task, mode == Mode::kTrain && task.in_bfloat16 ? at::kBFloat16 : at::kFloat);
  std::vector<Tensor>& parameters = tensors_->parameters;
  for (const Parameter& parameter : task.network.parameters)
    parameters.push_back(view_of(weights, parameter));
  for (const Node& node : task.network.nodes) {
    if (node.op != Op::kConv && node.op != Op::kGemm) continue;
    for (const int index : node.parameters) {
      const bool is_kernel = parameters[index].dim() == 4;
      parameters[index] =
          parameters[index].to(tensors_->type, false, false,
                               is_kernel ? at::MemoryFormat::ChannelsLast : at::MemoryFormat::Contiguous);
    }
  }
}

Replica::~Replica() = default;

Tally Replica::backpropagate(const Shard& shard, Random random, Weights& gradient) const {
  const Network& network = tensors_->task.network;
  const std::vector<Parameter>& parameters = network.parameters;
  gradient.resize(network.weight_count());
  std::vector<Tensor> operands;
  std::vector<Tensor> learnt;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (network.is_frozen(i)) {
      operands.push_back(tensors_->parameters[i]);
    } else if (parameters[i].role == Role::kStatistic) {
      operands.push_back(view_of(gradient, parameters[i]));
    } else {
      operands.push_back(learnt.emplace_back(tensors_->parameters[i].detach().requires_grad_()));
    }
  }
  const Tensors::Pass pass = tensors_->forward(shard, operands, &random);
  const std::vector<Tensor> found = torch::autograd::grad(pass.outputs, learnt, pass.output_gradients);
  auto next = found.begin();
  for (const Parameter& parameter : std::span(parameters).subspan(network.frozen_parameters)) {
    if (parameter.role != Role::kStatistic) view_of(gradient, parameter).copy_(*next++);
  }
  return pass.tally;
}

Tally Replica::evaluate(const Shard& shard) const {
  return tensors_->forward(shard, tensors_->parameters, nullptr).tally;
}

}  // namespace whimbrel
