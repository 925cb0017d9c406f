#pragma once

// What is settled before a detector's training starts, while errors can still name the user's files.

#include "whimbrel/data/boxes/dataset.h"
#include "whimbrel/learn/training_job.h"

namespace whimbrel {

// A detector's data sets, read, checked, split and merged, as they are handed to the trainer's process.
struct TrainingBoxes {
  // Classes are matched by name. Only the first data set gives up images if it has no validation split.
  static TrainingBoxes gather(const std::vector<fs::path>& paths, std::vector<int> repeats);

  static TrainingBoxes read(const fs::path& file);
  void write(const fs::path& file) const;

  std::vector<std::string> classes;
  std::vector<BoxExample> train;
  std::vector<int> repeats;  // Of each of those, in an epoch.
  std::vector<BoxExample> validation;
  int image_width = 0;  // Of a typical image.
  int image_height = 0;
  std::vector<std::string> credits;  // These two are known of collected data.
  double horizontal_fov_rad = 0;
};

struct DetectorPlan {
  // Reads the data, and fills in what the job's recipe leaves open: the input size, epochs, anchors and
  // `least_visible`.
  static DetectorPlan make(const TrainingJob& job, const std::vector<fs::path>& more_data);

  TrainingBoxes boxes;
  Config recipe;
  std::vector<std::string> choices;  // What was filled in, for the user.
};

// Throws InputError if the recipe's `network`, `camera`, `train` or `detect` is wrong. Call it before a long
// collection.
void check_detector_recipe(const Config& recipe, int class_count);

}  // namespace whimbrel
