#pragma once

#include <ATen/core/Tensor.h>

#include "whimbrel/learn/lesson.h"
#include "whimbrel/learn/network.h"

namespace whimbrel {

// A node in LibTorch. `in` holds its inputs and then its parameters, as in ONNX. In training, `shards` are
// those that the samples come from; otherwise there are none.
at::Tensor apply(const Node& node, const std::vector<at::Tensor>& in, std::span<Shard> shards);

}  // namespace whimbrel
