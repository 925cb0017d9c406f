#pragma once

// The losses and their gradients in closed form: one pass over the outputs, where LibTorch would make dozens.

#include <span>

#include "whimbrel/learn/settings.h"
#include "whimbrel/learn/tally.h"

namespace whimbrel {

// Each adds the loss, summed over the samples, to the tally, and replaces the network's outputs by
// the gradient of that sum with respect to them.

// Weighted cross-entropy. `logits` is [sample][class].
void class_loss(const TrainSettings& settings, std::span<const float> class_weights,
                std::span<const int> labels, std::span<float> logits, LossTally& tally);

// `log_depths` is [sample][cell], with NaN for unknown. `maps` is [sample][log depth, log scale][cell].
void depth_loss(const DepthLoss& settings, std::span<const float> log_depths, size_t cells,
                std::span<float> maps, LossTally& tally);

// Huber's loss or cross-entropy, by column. Both arrays are [sample][column]; a NaN label is unknown.
void value_loss(std::span<const ValueColumn> columns, std::span<const float> labels, std::span<float> values,
                LossTally& tally);

}  // namespace whimbrel
