#include "whimbrel/learn/trainer/operators.h"

#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/batch_norm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/hardsigmoid.h>
#include <ATen/ops/hardswish.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/pixel_shuffle.h>
#include <ATen/ops/upsample_nearest2d.h>

#include "whimbrel/learn/local_contrast.h"

namespace whimbrel {
namespace {

using at::Tensor;
using Op = Node::Op;

// A map of biases is stored by channel, and adding it so to a channels-last map would not vectorise.
Tensor laid_out_like(const Tensor& x, const Tensor& other) {
  if (x.dim() != 4 || other.dim() != 3) return other.to(x.scalar_type());
  return other.unsqueeze(0).to(x.scalar_type(), false, true, x.suggest_memory_format());
}

Tensor dropped_out(const Tensor& x, double rate, std::span<Shard> shards) {
  std::vector<float> mask(x.numel());
  const size_t length = mask.size() / shards.size();
  for (size_t i = 0; i < mask.size(); ++i)
    mask[i] = shards[i / length].dropout.chance(rate) ? 0 : static_cast<float>(1 / (1 - rate));
  return x.mul(at::from_blob(mask.data(), x.sizes()).to(x.options(), false, true));
}

// Each shard has statistics of its own, as its channels are set beside the others'. Their sums go to the
// operands that would hold the running ones.
Tensor normalised_by_shard(const std::vector<Tensor>& in, int64_t shards) {
  const Tensor beside = in[0].unflatten(0, {shards, -1}).transpose(0, 1).flatten(1, 2);
  const Tensor mean = in[3].new_zeros({beside.size(1)});
  const Tensor variance = in[3].new_zeros({beside.size(1)});
  const Tensor y = at::batch_norm(beside, in[1].repeat({shards}), in[2].repeat({shards}), mean, variance,
                                  true, 1, kBatchNormEpsilon, true);
  in[3].copy_(mean.view({shards, -1}).sum(0));
  in[4].copy_(variance.view({shards, -1}).sum(0));
  return y.unflatten(1, {shards, -1}).transpose(0, 1).flatten(0, 1);
}

Tensor local_contrast_on_host(const Tensor& x) {
  Tensor result = x.to(x.scalar_type(), false, true, at::MemoryFormat::ChannelsLast);
  for (int64_t sample = 0; sample < x.size(0); ++sample) {  // One image stays in the cache.
    const Tensor image = result[sample].to(at::kFloat);
    local_contrast::apply({image.data_ptr<float>(), static_cast<size_t>(image.numel())},
                          static_cast<int>(x.size(3)));
    result[sample].copy_(image);
  }
  return result;
}

Tensor local_contrast_on_device(const Tensor& x) {
  namespace layer = local_contrast;
  const Tensor blocks = x.to(at::kFloat).unflatten(3, {-1, layer::kBlock}).unflatten(2, {-1, layer::kBlock});
  const Tensor mean = blocks.mean({3, 5}, true);
  const Tensor detail = blocks.sub(mean);
  const Tensor gain = detail.square().mean({1, 3, 5}, true).add(layer::kVarianceFloor).pow(layer::kPower);
  return mean.mul(layer::kMeanGain)
      .addcmul(detail, gain, layer::kDetailGain)
      .reshape(x.sizes())
      .to(x.scalar_type());
}

}  // namespace

Tensor apply(const Node& node, const std::vector<Tensor>& in, std::span<Shard> shards) {
  const Tensor& x = in[0];
  const Tensor bias = in.size() > 2 ? in[2] : Tensor();
  switch (node.op) {
    case Op::kConv:
      return at::conv2d(x, in[1], bias, node.stride, node.padding, node.dilation, node.groups);
    case Op::kBatchNorm:
      return shards.empty() ? at::batch_norm(x, in[1], bias, in[3], in[4], false, 1, kBatchNormEpsilon, true)
                            : normalised_by_shard(in, std::ssize(shards));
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
      return shards.empty() ? x : dropped_out(x, node.drop_rate, shards);
    case Op::kAdd:
      return x.add(laid_out_like(x, in[1]));
    case Op::kConcat:
      return at::cat(in, 1);
    case Op::kResize:
      return at::upsample_nearest2d(x, {node.shape[1], node.shape[2]});
    case Op::kStandardise: {
      const Tensor channels_last = x.permute({0, 2, 3, 1});
      return at::layer_norm(channels_last, channels_last.sizes().slice(1), {}, {}, kStandardiseEpsilon)
          .permute({0, 3, 1, 2});
    }
    case Op::kLocalContrast:
      return x.is_cpu() ? local_contrast_on_host(x) : local_contrast_on_device(x);
    case Op::kDepthToSpace:
      return at::pixel_shuffle(x, node.stride);
  }
  throw std::logic_error("an operator has no LibTorch form");
}

}  // namespace whimbrel
