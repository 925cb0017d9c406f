#include "whimbrel/learn/trainer/replica.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <tbb/parallel_for.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/functions/utils.h>

#include "whimbrel/learn/cpu/block.h"
#include "whimbrel/learn/trainer/operators.h"

namespace whimbrel {
namespace {

using at::Tensor;
using Role = Parameter::Role;
using torch::autograd::variable_list;

Tensor view_of(Weights& weights, const Parameter& parameter) {
  return at::from_blob(&weights[parameter.offset], parameter.shape);
}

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

// A block's place in LibTorch's backward pass. It writes its parameters' gradients itself.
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

// What a pass needs to learn.
struct Learning {
  Random random;
  Weights& gradient;
  Tensor anchor =
      at::empty({}).requires_grad_();  // Stands for the blocks' parameters, so that the pass reaches them.
  std::vector<Tensor> leaves;          // The other parameters.
  std::vector<const Parameter*> leaf_parameters;
};

Tensor apply(const cpu::Block& block, const Tensor& input, Dimensions shape, Learning* learning) {
  const Tensor x = laid_out(input);
  const auto samples = static_cast<int>(x.size(0));
  shape.insert(shape.begin(), samples);
  Tensor y = empty_like(x, shape);
  if (learning == nullptr) {
    block.infer(bytes_of(x), samples, bytes_of(y));
    return y;
  }
  const auto step = std::make_shared<BlockBackward>();
  step->block = &block;
  step->x = x;
  step->z = empty_like(x, shape);
  step->gradient = &learning->gradient;
  step->trace = block.forward(bytes_of(x), samples, bytes_of(step->z), bytes_of(y), learning->gradient);
  step->set_next_edges(torch::autograd::collect_next_edges(x, learning->anchor));
  torch::autograd::set_history(y, step);
  return y;
}

}  // namespace

struct Replica::Graph {
  struct Pass {
    LossTally tally;
    std::vector<Tensor> outputs;
    std::vector<Tensor> output_gradients;
  };

  Tensor operand(const Node& node, int index, Learning* learning) const {
    const Parameter& parameter = network.parameters[index];
    if (learning != nullptr && parameter.role == Role::kStatistic)
      return view_of(learning->gradient, parameter);
    const Tensor value = view_of(weights, parameter);
    if (learning != nullptr) {
      learning->leaves.push_back(value.requires_grad_());
      learning->leaf_parameters.push_back(&parameter);
    }
    return node.op == Node::Op::kConv ? value.to(type) : value;
  }

  Pass forward(const Shard& shard, Learning* learning) const {
    std::vector<Tensor> values(network.nodes.size() + 1);
    values[0] = input_of(shard, network.input, type);
    for (size_t i = 0; i < network.nodes.size();) {
      const Node& node = network.nodes[i];
      Learning* const here = i < network.frozen_nodes ? nullptr : learning;
      std::vector<Tensor> in;
      for (const int value : node.inputs) {
        in.push_back(values[value]);
        if (last_readers[value] == i)
          values[value].reset();  // Its memory is reused while it is in the cache.
      }
      if (const auto& block = blocks[i]) {
        i += block->node_count();
        values[i] = apply(*block, in[0], node.shape, here);
        continue;
      }
      for (const int parameter : node.parameters) in.push_back(operand(node, parameter, here));
      values[++i] = apply(node, in, here != nullptr ? &here->random : nullptr);
    }
    return judge(shard, values);
  }

  Pass judge(const Shard& shard, const std::vector<Tensor>& values) const {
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

  const Network& network;
  Weights& weights;
  Mode mode;
  at::ScalarType type;
  std::vector<std::optional<cpu::Block>> blocks;  // By their first node.
  std::vector<size_t> last_readers;               // By value.
};

Replica::Replica(const Task& task, Weights& weights, Mode mode) {
  const Network& network = task.network;
  const bool in_bfloat16 = mode == Mode::kTrain && task.in_bfloat16;
  graph_ = std::make_unique<Graph>(network, weights, mode, in_bfloat16 ? at::kBFloat16 : at::kFloat);
  graph_->last_readers.resize(network.nodes.size() + 1);
  for (size_t i = 0; i < network.nodes.size(); ++i) {
    graph_->blocks.push_back(cpu::Block::at(network, i, in_bfloat16));
    const std::vector<int>& inputs = network.nodes[i].inputs;
    const bool reads_one_twice = inputs.size() == 2 && inputs[0] == inputs[1];
    for (const int value : inputs) graph_->last_readers[value] = reads_one_twice ? SIZE_MAX : i;
  }
  for (const auto& output : network.outputs) graph_->last_readers[output.second] = SIZE_MAX;
  load_from(0);
}

Replica::~Replica() = default;

void Replica::load_from(size_t first_node) {
  tbb::parallel_for(first_node, graph_->blocks.size(), [&](size_t i) {
    if (auto& block = graph_->blocks[i])
      block->load(graph_->weights, graph_->mode == Mode::kTrain && i >= graph_->network.frozen_nodes);
  });
}

void Replica::reload() { load_from(graph_->network.frozen_nodes); }

LossTally Replica::backpropagate(const Shard& shard, Random random, Weights& gradient) const {
  gradient.resize(graph_->network.weight_count());
  Learning learning{random, gradient};
  const Graph::Pass pass = graph_->forward(shard, &learning);
  learning.leaves.push_back(learning.anchor);
  const std::vector<Tensor> found =
      torch::autograd::grad(pass.outputs, learning.leaves, pass.output_gradients, false, false, true);
  for (size_t i = 0; i < learning.leaf_parameters.size(); ++i)
    view_of(gradient, *learning.leaf_parameters[i]).copy_(found[i]);
  return pass.tally;
}

LossTally Replica::evaluate(const Shard& shard) const { return graph_->forward(shard, nullptr).tally; }

}  // namespace whimbrel
