#pragma once

// The losses and their gradients in closed form: one pass over the outputs, where LibTorch would make dozens.

#include <span>

#include "whimbrel/learn/tally.h"
#include "whimbrel/learn/trainer/task.h"

namespace whimbrel {

// Each adds the shard's loss, summed over its samples, to the tally, and replaces the network's outputs by
// the gradient of that sum with respect to them.

// Weighted cross-entropy. `logits` is [sample][class].
void class_loss(const Task& task, const Shard& shard, std::span<float> logits, Tally& tally);

// `maps` is [sample][log depth, log scale][cell].
void depth_loss(const DepthLoss& settings, const Shard& shard, std::span<float> maps, Tally& tally);

}  // namespace whimbrel
