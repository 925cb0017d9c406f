#pragma once

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/infer/model.h"

namespace whimbrel {

inline constexpr int kTextDecimals = 3;

double rounded(double value, std::optional<int> decimals);

// `predict` for a detector.
struct BoxPrediction {
  // Takes images, folders, videos and ROS bags.
  Result run(const Model& model, const std::vector<std::string>& names) const;

  std::string topic;  // Of ROS bags.
  float threshold = 0;
  std::optional<int> decimals;
  fs::path out;  // For copies with the boxes drawn on, unless it is empty.
  bool overwrite = false;
};

}  // namespace whimbrel
