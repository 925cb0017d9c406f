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
  int source = 0;         // Which of several folders it is from.
  std::string recording;  // The world or sequence that it shows, if the layout tells.
};

std::vector<std::string> files_of(const std::vector<Example>& examples);

// The place of `name`, in any letter case, among `classes`. It is added if it is new.
int label_of(const std::string& name, std::vector<std::string>& classes);

// Those of `classes` that are `wanted`, or all if none are. Throws InputError if a wanted one is missing.
std::vector<std::string> subset_of(const std::vector<std::string>& classes,
                                   const std::vector<std::string>& wanted);

// The files of a collected data set, or of a user's class or camera folders with or without splits.
struct Dataset {
  // Throws InputError if there are no class folders with images, or if the collection is unfinished.
  static Dataset open(const fs::path& folder);

  // "train", "val", "test" or "all". Throws InputError if there is no such split, or it is empty.
  std::vector<Example> split_named(const std::string& name) const;

  // Makes these the classes, and drops the images of any other.
  void keep_classes(const std::vector<std::string>& kept);

  // Warns of, and counts, the images of these splits that are related to a training image. See splits.h.
  size_t report_leaks(const std::vector<Split>& held_out) const;

  std::vector<std::string> classes;
  std::vector<Example> train;  // All of them, if the folder has no splits.
  std::vector<Example> val;
  std::vector<Example> test;
  std::optional<DatasetDescription> description;
  bool has_depth = false;
  fs::path folder;  // The one that was opened, or the lone one inside it that holds the data.
};

struct LabelledImage {
  cv::Mat rgb;
  cv::Mat depth_m;  // Empty if there is none. NaN is unknown and infinity is the sky.
};

// Reads the image at `size`, and its nearest depths on `depth_grid` unless that is empty. Throws InputError.
LabelledImage load_example(const Example& example, cv::Size size, cv::Size depth_grid);

}  // namespace whimbrel
