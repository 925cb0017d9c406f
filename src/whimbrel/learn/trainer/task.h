#pragma once

#include <vector>

#include "whimbrel/data/image_store.h"
#include "whimbrel/learn/onnx_file.h"
#include "whimbrel/learn/settings.h"
#include "whimbrel/learn/training_job.h"

namespace whimbrel {

inline constexpr float kPixelMean = 128;
inline constexpr float kPixelGain = 1.F / 64;

// What stays fixed while a job trains.
struct Task {
  static Task load(const TrainingJob& job);

  ModelInfo info;
  TrainSettings settings;
  Network network;
  Weights initial_weights;
  ImageStore train;
  ImageStore validation;
  std::vector<float> class_weights;
  uint64_t seed = 0;
  bool in_bfloat16 = false;  // Whether training multiplies in it. Weights and sums stay in float.
};

// The samples that one thread takes through the network together.
struct Shard {
  // Augments the images if `random` is given.
  static Shard assemble(const Task& task, const ImageStore& store, std::span<const int> indices,
                        const std::optional<Random>& random);

  std::vector<uint8_t> pixels;  // [sample][row][column][RGB]
  std::vector<int> labels;
  std::vector<float> log_depths;  // [sample][row][column]; NaN is unknown.
};

}  // namespace whimbrel
