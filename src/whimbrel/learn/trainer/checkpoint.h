#pragma once

#include "whimbrel/learn/tally.h"
#include "whimbrel/learn/trainer/task.h"

namespace whimbrel {

// All that changes while a job trains. Random streams are keyed by the step, so they need no state.
struct TrainingState {
  // The state in `checkpoint` if there is one, else the first. Throws InputError if the checkpoint is damaged
  // or another task's, unless `overwrite`.
  static TrainingState resume(const Task& task, const fs::path& checkpoint, bool overwrite);

  void save(const fs::path& checkpoint) const;

  uint64_t task_fingerprint = 0;
  int64_t step = 0;
  double seconds = 0;
  Weights weights;
  Weights first_moments;
  Weights second_moments;
  LossTally epoch_tally;
  TrainingRecord record;
};

}  // namespace whimbrel
