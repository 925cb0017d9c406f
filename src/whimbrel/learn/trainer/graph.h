#pragma once

#include <ATen/core/Tensor.h>

#include "whimbrel/learn/cpu/block.h"
#include "whimbrel/learn/lesson.h"

namespace whimbrel {

// The same memory, as a tensor on the host.
at::Tensor view_of(Weights& weights);

// A network, ready to run in LibTorch on whichever device holds its weights. Any number of threads may make
// const calls at once. In those, `input` holds the pictures of the shards, which must be of one size.
class Graph {
 public:
  // The network must outlive it. `weights` is read afresh in each pass.
  Graph(const Network& network, at::Tensor weights);

  // Hands the convolutions to learn/cpu. Those blocks keep weights of their own, so load them after each
  // change.
  void make_blocks(bool in_bfloat16);
  void load_blocks(const Weights& weights, size_t first_node, bool to_learn);

  // Fills `gradient` with the sum of the shards'. Blocks need the same array as `on_host` too.
  std::vector<LossTally> backpropagate(const at::Tensor& input, std::span<Shard> shards,
                                       const at::Tensor& gradient, Weights* on_host) const;

  std::vector<LossTally> evaluate(const at::Tensor& input, std::span<Shard> shards) const;

 private:
  struct Learning;

  at::Tensor operand(const Node& node, int index, at::ScalarType type, Learning* learning) const;
  std::vector<at::Tensor> forward(const at::Tensor& input, Learning* learning) const;

  const Network& network_;
  at::Tensor weights_;
  std::vector<std::optional<cpu::Block>> blocks_;  // By their first node.
  std::vector<size_t> last_readers_;               // By value.
};

}  // namespace whimbrel
