#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/config.h"

namespace whimbrel {

struct TrainingJob {
  // Training reads `network`, `train`, `camera` (width, height, fov_deg) and `credits`, and stores all of it.
  Config recipe;
  std::string skill;
  fs::path data;
  fs::path out;
  std::string init;           // A model to start from: a file or a skill's name. Empty starts afresh.
  std::optional<int> epochs;  // Instead of the recipe's.
  uint64_t seed = 0;
  bool overwrite = false;
  std::string device = "cpu";
  bool detects = false;  // If so, `data` is a file of TrainingBoxes.
};

// Means over samples.
struct Metrics {
  double loss = 0;
  double accuracy = 0;
  double balanced_accuracy = 0;
  double depth_error = 0;  // |ln(predicted / true)|; zero with no depth head.
  double value_error = 0;  // Absolute, over all values but the logistic ones.
  double map50 = 0;        // A detector's, on validation data.
  double map50_95 = 0;
};

struct TrainingRecord {
  struct Epoch {
    Metrics train;  // On augmented images, while the weights changed.
    Metrics validation;
    int number = 0;  // From 1. Of a long training, only some epochs are validated and recorded.
  };
  size_t samples = 0;  // Readable images in the training and validation splits.
  size_t validation_samples = 0;
  size_t skipped = 0;
  double images_per_s = 0;
  std::vector<Epoch> epochs;  // The model is that of the last.
};

// Throws InputError if the recipe's `network`, `train` or `camera` is wrong. Call it before a long
// collection.
void check_training_recipe(const Config& recipe, int class_count);

// What the trainer leaves in job.out.
inline constexpr const char* kModelFile = "model.onnx";
inline constexpr const char* kRecordFile = "training.json";

std::string to_text(const TrainingRecord& record);
TrainingRecord parse_record(const std::string& text);

}  // namespace whimbrel
