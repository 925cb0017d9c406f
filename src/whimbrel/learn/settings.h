#pragma once

#include <opencv2/core/types.hpp>

#include "whimbrel/core/config.h"
#include "whimbrel/data/augment.h"
#include "whimbrel/data/values.h"
#include "whimbrel/learn/network.h"

namespace whimbrel {

// The loss is |ln(predicted / true)|, weighted, plus a term that fits the Laplace scale to that error.
struct DepthLoss {
  double weight = 1;   // Beside the classes' loss.
  double far_m = 100;  // The sky, and all beyond this, counts as this far.
  double near_m = 15;
  double near_weight = 1;     // Of cells that are truly nearer than near_m.
  double too_far_weight = 1;  // Of predictions that are too far, which are the dangerous ones.

  // The log of a depth, kept within the range that is learnt. NaN stays NaN.
  float log_in_range(float depth_m) const;
};

// A recipe's `train` section. docs/training.md lists the keys.
struct TrainSettings {
  enum class Optimizer { kMuon, kAdamW, kAdam, kSgd, kRmsProp, kAdagrad, kAdadelta };

  static TrainSettings parse(const Config& config);

  // The learning rate of a step, as a share of the peak.
  double schedule(int64_t step, int64_t step_count) const;

  int epochs = 10;
  int batch_size = 64;
  // A batch is cut into shards of about this many samples whatever the thread count, so that the seed alone
  // fixes the result. A thread takes one shard at a time, and batch norm sees only that.
  int shard_size = 16;
  Optimizer optimizer = Optimizer::kMuon;
  double learning_rate = 0;     // The default depends on the optimizer.
  double fine_tune_rate = 0.3;  // The share of it that is used when starting from a model.
  double weight_decay = 0;
  bool cosine = true;
  double warmup = 0.03;  // The share of all steps.
  bool bfloat16 = true;  // Where the processor has it.
  int cache_mb = 2000;
  double class_weight = 1;
  bool balance_classes = true;
  double label_smoothing = 0;
  DepthLoss depth;
  std::vector<ValueColumn> values;
  std::string freeze;  // The last layer that keeps its weights. Empty trains all.
  Augmentation augment;
};

cv::Size input_size_of(const Config& recipe);

// The recipe's network, checked to have a "classes" output and at most "depth" and "values" beside it.
Network image_network_of(const Config& recipe, int class_count);

// Empty if the network has no depth head.
cv::Size depth_grid_of(const Network& network);

}  // namespace whimbrel
