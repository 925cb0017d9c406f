#pragma once

#include <ATen/core/Tensor.h>

#include "whimbrel/learn/cpu/block.h"

namespace whimbrel {

// A block as one of LibTorch's operators. `shape` is that of one sample's result.
at::Tensor infer(const cpu::Block& block, const at::Tensor& input, Dimensions shape);

// The same, with a place in the backward pass, where it writes its parameters' part of `gradient` itself.
// `anchor` stands for those parameters, so that the pass reaches the block.
at::Tensor learn(const cpu::Block& block, const at::Tensor& input, Dimensions shape, Weights& gradient,
                 const at::Tensor& anchor);

}  // namespace whimbrel
