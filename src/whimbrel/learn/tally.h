#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "whimbrel/core/detection.h"
#include "whimbrel/learn/training_job.h"

namespace whimbrel {

// Sums over samples, from which the metrics follow.
struct LossTally {
  LossTally() = default;
  explicit LossTally(size_t class_count) : confusion(class_count, std::vector<int>(class_count)) {}

  LossTally& operator+=(const LossTally& other);
  Metrics metrics() const;

  std::vector<std::vector<int>> confusion;  // [true class][predicted class]
  double loss = 0;
  double depth_error = 0;
  double depth_cells = 0;
  double value_error = 0;
  double value_count = 0;
  double samples = 0;  // The trainer counts them.

  // What a detector found in validation images, by their index.
  std::map<int, std::vector<Detection>> found;
};

void to_json(nlohmann::json& json, const LossTally& tally);
void from_json(const nlohmann::json& json, LossTally& tally);

}  // namespace whimbrel
