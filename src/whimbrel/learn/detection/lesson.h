#pragma once

#include <memory>

#include "whimbrel/data/boxes/dataset.h"
#include "whimbrel/infer/model_info.h"
#include "whimbrel/learn/lesson.h"
#include "whimbrel/learn/settings.h"

namespace whimbrel {

// A detector's data sets, read, checked, split and merged, as they are handed to the trainer's process.
struct TrainingBoxes {
  static TrainingBoxes read(const fs::path& file);
  void write(const fs::path& file) const;

  std::vector<std::string> classes;
  std::vector<BoxExample> train;
  std::vector<int> repeats;  // Of each of those, in an epoch.
  std::vector<BoxExample> validation;
  int image_width = 0;  // Of a typical image.
  int image_height = 0;
};

// Reads the images. `info.recipe` has the `detect` section.
std::unique_ptr<Lesson> detection_lesson(TrainingBoxes boxes, const ModelInfo& info, const Network& network,
                                         const TrainSettings& settings);

}  // namespace whimbrel
