#include "whimbrel/learn/trainer/block_step.h"

#include <ATen/ops/empty.h>
#include <torch/csrc/autograd/functions/utils.h>

namespace whimbrel {
namespace {

using at::Tensor;
using torch::autograd::variable_list;

at::MemoryFormat layout_of(int64_t dimensions) {
  return dimensions == 4 ? at::MemoryFormat::ChannelsLast : at::MemoryFormat::Contiguous;
}

Tensor laid_out(const Tensor& tensor) { return tensor.contiguous(layout_of(tensor.dim())); }

Tensor empty_like(const Tensor& x, at::IntArrayRef sizes) {
  return at::empty(sizes, x.options(), layout_of(std::ssize(sizes)));
}

std::byte* bytes_of(const Tensor& tensor) {
  return tensor.defined() ? static_cast<std::byte*>(tensor.data_ptr()) : nullptr;
}

struct BlockBackward : torch::autograd::Node {
  variable_list apply(variable_list&& errors) override {
    const Tensor x_errors = x.requires_grad() ? empty_like(x, x.sizes()) : Tensor();
    block->backward(trace, bytes_of(x), static_cast<int>(x.size(0)), bytes_of(z),
                    bytes_of(laid_out(errors[0])), bytes_of(x_errors), *gradient);
    z.reset();
    return {x_errors, Tensor()};
  }

  const cpu::Block* block = nullptr;
  cpu::Block::Trace trace;
  Tensor x;
  Tensor z;
  Weights* gradient = nullptr;
};

}  // namespace

Tensor infer(const cpu::Block& block, const Tensor& input, Dimensions shape) {
  shape.insert(shape.begin(), input.size(0));
  Tensor y = empty_like(input, shape);
  block.infer(bytes_of(laid_out(input)), static_cast<int>(shape[0]), bytes_of(y));
  return y;
}

Tensor learn(const cpu::Block& block, const Tensor& input, Dimensions shape, Weights& gradient,
             const Tensor& anchor) {
  shape.insert(shape.begin(), input.size(0));
  Tensor y = empty_like(input, shape);
  const auto step = std::make_shared<BlockBackward>();
  step->block = &block;
  step->x = laid_out(input);
  step->z = empty_like(input, shape);
  step->gradient = &gradient;
  step->trace =
      block.forward(bytes_of(step->x), static_cast<int>(shape[0]), bytes_of(step->z), bytes_of(y), gradient);
  step->set_next_edges(torch::autograd::collect_next_edges(step->x, anchor));
  torch::autograd::set_history(y, step);
  return y;
}

}  // namespace whimbrel
