#pragma once

#include <vector>

#include "whimbrel/learn/trainer/checkpoint.h"
#include "whimbrel/learn/trainer/task.h"

namespace whimbrel {

// Takes step number `state.step` on the host, down the mean of `shards` gradients. `parts` add up to their
// sum, and are used as scratch space.
void optimize(const Task& task, double learning_rate, std::span<Weights> parts, size_t shards,
              TrainingState& state);

}  // namespace whimbrel
