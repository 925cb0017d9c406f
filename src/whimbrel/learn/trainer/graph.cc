#include "whimbrel/learn/trainer/graph.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <tbb/parallel_for.h>
#include <torch/csrc/autograd/autograd.h>

#include "whimbrel/learn/trainer/block_step.h"
#include "whimbrel/learn/trainer/operators.h"

namespace whimbrel {
namespace {

using at::Tensor;

Tensor part_of(const Tensor& weights, const Parameter& parameter) {
  return weights.narrow(0, static_cast<int64_t>(parameter.offset), static_cast<int64_t>(parameter.size()))
      .view(parameter.shape)
      .variable_data();  // With a count of changes of its own, as the others change while it is in use.
}

// Replaces `outputs` by the gradients of each shard's mean loss, on the host.
std::vector<LossTally> judge(const Network& network, std::span<Shard> shards, std::vector<Tensor>& outputs) {
  for (Tensor& output : outputs)
    output = output.detach().to(at::kCPU, at::kFloat, false, true, at::MemoryFormat::Contiguous);
  std::vector<LossTally> tallies(shards.size());
  const auto samples = static_cast<double>(shards.front().pictures.size());
  const auto judge_shard = [&](size_t shard) {
    Outputs own;
    for (const auto& [name, value] : network.outputs) {
      const Tensor& all = outputs[own.size()];
      const size_t length = all.numel() / shards.size();
      own[name] = std::span(all.data_ptr<float>() + shard * length, length);
    }
    tallies[shard] = shards[shard].judge(own);
    tallies[shard].samples = samples;
  };
  shards.size() == 1 ? judge_shard(0) : tbb::parallel_for(size_t{0}, shards.size(), judge_shard);
  for (const Tensor& output : outputs) output.div_(samples);
  return tallies;
}

}  // namespace

Tensor view_of(Weights& weights) { return at::from_blob(weights.data(), std::ssize(weights)); }

// What a pass needs to learn.
struct Graph::Learning {
  std::span<Shard> shards;
  Tensor gradient;
  Weights* on_host;
  Tensor anchor = at::empty({}).requires_grad_();
  std::vector<Tensor> leaves;  // The parameters outside blocks.
  std::vector<const Parameter*> leaf_parameters;
};

Graph::Graph(const Network& network, Tensor weights)
    : network_(network),
      weights_(std::move(weights)),
      blocks_(network.nodes.size()),
      last_readers_(network.nodes.size() + 1) {
  for (size_t i = 0; i < network.nodes.size(); ++i) {
    const std::vector<int>& inputs = network.nodes[i].inputs;
    const bool reads_one_twice = inputs.size() == 2 && inputs[0] == inputs[1];
    for (const int value : inputs) last_readers_[value] = reads_one_twice ? SIZE_MAX : i;
  }
  for (const auto& output : network.outputs) last_readers_[output.second] = SIZE_MAX;
}

void Graph::make_blocks(bool in_bfloat16) {
  blocks_.clear();
  for (size_t i = 0; i < network_.nodes.size(); ++i)
    blocks_.push_back(cpu::Block::at(network_, i, in_bfloat16));
}

void Graph::load_blocks(const Weights& weights, size_t first_node, bool to_learn) {
  tbb::parallel_for(first_node, blocks_.size(), [&](size_t i) {
    if (auto& block = blocks_[i]) block->load(weights, to_learn && i >= network_.frozen_nodes);
  });
}

Tensor Graph::operand(const Node& node, int index, at::ScalarType type, Learning* learning) const {
  const Parameter& parameter = network_.parameters[index];
  if (learning != nullptr && parameter.role == Parameter::Role::kStatistic)
    return part_of(learning->gradient, parameter);
  const Tensor value = part_of(weights_, parameter);
  if (learning != nullptr) {
    learning->leaves.push_back(value.requires_grad_());
    learning->leaf_parameters.push_back(&parameter);
  }
  return node.op == Node::Op::kConv || node.op == Node::Op::kGemm ? value.to(type) : value;
}

std::vector<Tensor> Graph::forward(const Tensor& input, Learning* learning) const {
  std::vector<Tensor> values(network_.nodes.size() + 1);
  values[0] = input;
  for (size_t i = 0; i < network_.nodes.size();) {
    const Node& node = network_.nodes[i];
    Learning* const here = i < network_.frozen_nodes ? nullptr : learning;
    std::vector<Tensor> in;
    for (const int value : node.inputs) {
      in.push_back(values[value]);
      if (last_readers_[value] == i) values[value].reset();  // Its memory is reused while it is in the cache.
    }
    if (const auto& block = blocks_[i]) {
      i += block->node_count();
      values[i] = here != nullptr ? learn(*block, in[0], node.shape, *here->on_host, here->anchor)
                                  : infer(*block, in[0], node.shape);
      continue;
    }
    for (const int parameter : node.parameters)
      in.push_back(operand(node, parameter, input.scalar_type(), here));
    values[++i] = apply(node, in, here != nullptr ? here->shards : std::span<Shard>());
  }
  std::vector<Tensor> outputs;
  outputs.reserve(network_.outputs.size());
  for (const auto& [name, value] : network_.outputs) outputs.push_back(values[value]);
  return outputs;
}

std::vector<LossTally> Graph::backpropagate(const Tensor& input, std::span<Shard> shards,
                                            const Tensor& gradient, Weights* on_host) const {
  Learning learning{shards, gradient, on_host};
  const std::vector<Tensor> outputs = forward(input, &learning);
  std::vector<Tensor> errors = outputs;
  std::vector<LossTally> tallies = judge(network_, shards, errors);
  for (Tensor& error : errors) error = error.to(input.options());
  learning.leaves.push_back(learning.anchor);
  const std::vector<Tensor> found =
      torch::autograd::grad(outputs, learning.leaves, errors, false, false, true);
  for (size_t i = 0; i < learning.leaf_parameters.size(); ++i) {
    const Tensor part = part_of(gradient, *learning.leaf_parameters[i]);
    found[i].defined() ? part.copy_(found[i]) : part.zero_();  // No output depends on it.
  }
  return tallies;
}

std::vector<LossTally> Graph::evaluate(const Tensor& input, std::span<Shard> shards) const {
  std::vector<Tensor> outputs = forward(input, nullptr);
  return judge(network_, shards, outputs);
}

}  // namespace whimbrel
