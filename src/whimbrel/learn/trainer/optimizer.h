#pragma once

#include <vector>

#include "whimbrel/learn/trainer/checkpoint.h"
#include "whimbrel/learn/trainer/task.h"

namespace whimbrel {

// Takes step number `state.step` down the mean of the shards' gradients, which it uses as scratch space.
void optimize(const Task& task, double learning_rate, std::vector<Weights>& gradients, TrainingState& state);

}  // namespace whimbrel
