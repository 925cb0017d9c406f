#pragma once

#include <memory>

#include "whimbrel/learn/lesson.h"
#include "whimbrel/learn/onnx_file.h"
#include "whimbrel/learn/settings.h"
#include "whimbrel/learn/training_job.h"

namespace whimbrel {

// What stays fixed while a job trains.
struct Task {
  static Task load(const TrainingJob& job);

  ModelInfo info;
  TrainSettings settings;
  Network network;
  Weights initial_weights;
  std::unique_ptr<Lesson> lesson;
  uint64_t seed = 0;
  bool in_bfloat16 = false;  // Whether training multiplies in it. Weights and sums stay in float.
};

}  // namespace whimbrel
