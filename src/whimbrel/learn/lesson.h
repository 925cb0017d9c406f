#pragma once

// What the trainer is taught: images, and a loss on the network's outputs. Nothing here needs LibTorch.

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "whimbrel/core/random.h"
#include "whimbrel/data/picture.h"
#include "whimbrel/learn/tally.h"

namespace whimbrel {

// By the name of their layer, each [sample][channel][row][column].
using Outputs = std::map<std::string, std::span<float>>;

// The samples that batch norm sees together, and that one thread takes through the network.
struct Shard {
  std::vector<Picture> pictures;
  Random dropout{0, "none"};

  // Tallies the loss, summed over the samples, and replaces the outputs by that sum's gradient.
  std::function<LossTally(const Outputs&)> judge;
};

// Any number of threads may call it at once.
class Lesson {
 public:
  struct Sizes {
    size_t train = 0;  // The samples of one epoch.
    size_t validation = 0;
    size_t skipped = 0;  // Unreadable images.
    size_t repeats = 0;  // Those of `train` that are a further showing of an image.
  };

  Lesson() = default;
  Lesson(const Lesson&) = delete;
  Lesson& operator=(const Lesson&) = delete;
  virtual ~Lesson() = default;

  virtual Sizes sizes() const = 0;

  // Changes if any pixel or training label does, so that a checkpoint is never resumed on other data.
  virtual std::string fingerprint() const = 0;

  // Augmented. `progress` runs from 0 to 1 over the whole training.
  virtual Shard training_shard(std::span<const int> indices, Random random, double progress) const = 0;
  virtual Shard validation_shard(std::span<const int> indices) const = 0;

  // Of the sum of many shards' tallies.
  virtual Metrics metrics(const LossTally& tally) const { return tally.metrics(); }
};

}  // namespace whimbrel
