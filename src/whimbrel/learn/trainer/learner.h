#pragma once

#include <functional>
#include <memory>

#include "whimbrel/learn/trainer/checkpoint.h"

namespace whimbrel {

// A training state's network, at work on the processor or on a GPU.
class Learner {
 public:
  using ShardMaker = std::function<Shard(size_t shard)>;  // Any number of threads may call it at once.

  Learner() = default;
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  virtual ~Learner() = default;

  // Finds the gradient of each shard's mean loss. In the places of batch norm's statistics, a gradient has
  // the shard's own.
  virtual std::vector<LossTally> backpropagate(size_t shards, const ShardMaker& make) = 0;

  // Arrays that add up to the sum of those gradients.
  virtual const std::vector<Weights>& gradients() = 0;

  // Takes step number `state.step` down their mean.
  virtual void descend(double learning_rate) = 0;

  virtual std::vector<LossTally> evaluate(size_t shards, const ShardMaker& make) = 0;

  // Call the first after changing the state's weights, and the second before reading any of its arrays.
  virtual void reload() = 0;
  virtual void store() = 0;
};

// The task and the state must outlive it.
std::unique_ptr<Learner> processor_learner(const Task& task, TrainingState& state);

// `device` is LibTorch's name for it, such as "cuda:0".
std::unique_ptr<Learner> device_learner(const Task& task, TrainingState& state, const std::string& device);

}  // namespace whimbrel
