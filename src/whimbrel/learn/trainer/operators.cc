#include "whimbrel/learn/trainer/operators.h"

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

#include <bit>

#include "whimbrel/learn/local_contrast.h"
#include "whimbrel/learn/onnx_file.h"

namespace whimbrel {
namespace {

using at::Tensor;
using Op = Node::Op;

// A normalised byte has eight significant bits, so its bfloat16 is exactly the top half of its float.
template <class Bits>
void normalise(std::span<const uint8_t> pixels, Bits* __restrict out) {
  for (const uint8_t pixel : pixels) {
    *out++ = std::bit_cast<uint32_t>((pixel - kPixelMean) * kPixelGain) >> (32 - 8 * sizeof(Bits));
  }
}

Tensor dropped_out(const Tensor& x, double rate, Random& random) {
  std::vector<float> mask(x.numel());
  for (float& kept : mask) kept = random.chance(rate) ? 0 : static_cast<float>(1 / (1 - rate));
  return x.mul(at::from_blob(mask.data(), x.sizes()).to(x.scalar_type(), false, true));
}

}  // namespace

// The bytes' own order is channels-last, which the convolutions are fastest in.
Tensor input_of(const Shard& shard, const Dimensions& shape, at::ScalarType type) {
  const Tensor input = at::empty({static_cast<int64_t>(shard.samples), shape[1], shape[2], shape[0]}, type);
  if (type == at::kFloat) {
    normalise(shard.pixels, static_cast<uint32_t*>(input.data_ptr()));
  } else {
    normalise(shard.pixels, static_cast<uint16_t*>(input.data_ptr()));
  }
  return input.permute({0, 3, 1, 2});
}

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

}  // namespace whimbrel
