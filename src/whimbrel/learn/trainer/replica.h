#pragma once

#include <memory>

#include "whimbrel/learn/tally.h"
#include "whimbrel/learn/trainer/task.h"

namespace whimbrel {

// The network in LibTorch, with the weights as they are now. Each call works on the calling thread alone, and
// any number of threads may call at once.
class Replica {
 public:
  enum class Mode { kTrain, kEvaluate };

  // The task and the weights must outlive it.
  Replica(const Task& task, Weights& weights, Mode mode);
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;
  ~Replica();

  // Fills `gradient` with that of the shard's mean loss. In the places of batch norm's statistics, it gets
  // the shard's own.
  Tally backpropagate(const Shard& shard, Random random, Weights& gradient) const;

  Tally evaluate(const Shard& shard) const;

 private:
  struct Tensors;
  std::unique_ptr<Tensors> tensors_;
};

}  // namespace whimbrel
