#pragma once

#include <memory>

#include "whimbrel/learn/tally.h"
#include "whimbrel/learn/trainer/task.h"

namespace whimbrel {

// The network, ready to run: learn/cpu does its convolutions, and LibTorch the rest. Each const call works on
// the calling thread alone, and any number of threads may make one at once.
class Replica {
 public:
  enum class Mode { kTrain, kEvaluate };

  // The task and the weights must outlive it.
  Replica(const Task& task, Weights& weights, Mode mode);
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;
  ~Replica();

  // Call it when the weights have changed.
  void reload();

  // Fills `gradient` with that of the shard's mean loss. In the places of batch norm's statistics, it gets
  // the shard's own.
  LossTally backpropagate(const Shard& shard, Random random, Weights& gradient) const;

  LossTally evaluate(const Shard& shard) const;

 private:
  struct Graph;

  void load_from(size_t first_node);

  std::unique_ptr<Graph> graph_;
};

}  // namespace whimbrel
