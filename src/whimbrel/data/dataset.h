#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/data/layout.h"

namespace whimbrel {

struct Example {
  std::string file;
  std::string depth_file;  // Empty if it has no dense label.
  int label = 0;
};

// The files of a collected data set, or of a user's class folders with or without splits.
struct Dataset {
  // Throws InputError if there are no class folders with images, or if the collection is unfinished.
  static Dataset open(const fs::path& folder);

  // If there is no validation split, moves the last fifth by name of each class into one. Frames of one video
  // or world have neighbouring names, so they stay together better than they would in a random split.
  void ensure_validation();

  std::vector<std::string> classes;
  std::vector<Example> train;  // All of them, if the folder has no splits.
  std::vector<Example> val;
  std::vector<Example> test;
  std::optional<DatasetDescription> description;
  bool has_depth = false;
};

struct LabelledImage {
  cv::Mat rgb;
  cv::Mat depth_m;  // Empty if there is none. NaN is unknown and infinity is the sky.
};

// Reads the image at `size`, and its nearest depths on `depth_grid` unless that is empty. Throws InputError.
LabelledImage load_example(const Example& example, cv::Size size, cv::Size depth_grid);

}  // namespace whimbrel
