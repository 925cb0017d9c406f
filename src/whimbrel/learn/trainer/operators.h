#pragma once

#include <ATen/core/Tensor.h>

#include "whimbrel/learn/lesson.h"
#include "whimbrel/learn/network.h"

namespace whimbrel {

// The shard's normalised pixels.
at::Tensor input_of(const Shard& shard, const Dimensions& shape, at::ScalarType type);

// A node in LibTorch. `in` holds its inputs and then its parameters, as in ONNX. `random` is null outside
// training.
at::Tensor apply(const Node& node, const std::vector<at::Tensor>& in, Random* random);

}  // namespace whimbrel
