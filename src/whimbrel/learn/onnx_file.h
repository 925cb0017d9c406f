#pragma once

#include <map>
#include <string>
#include <vector>

#include "whimbrel/infer/model_info.h"
#include "whimbrel/learn/network.h"

namespace whimbrel {

// The normalisation of every network of images.
inline constexpr float kPixelMean = 128;
inline constexpr float kPixelGain = 1.F / 64;

// The network sees (input - mean) * gain. Each list has one value, or one for each feature of a vector.
struct Normalisation {
  std::vector<float> mean{0};
  std::vector<float> gain{1};
};

// The bytes of a model file. A network of images takes bytes as [batch, height, width, RGB], and one of
// vectors takes floats as [batch, features]. An output named "classes" goes through a softmax.
// Batch norm stays in the file, for fine-tuning; ONNX Runtime folds it into the convolutions on loading.
std::string to_onnx(const Network& network, const Weights& weights, const Normalisation& normalisation,
                    const ModelInfo& info);

// What to_onnx stored, to go on training from.
struct StoredModel {
  struct Array {
    Dimensions shape;
    std::vector<float> values;
  };
  ModelInfo info;
  std::map<std::string, Array> arrays;  // The parameters by name, and "input.mean" and "input.gain".
};

// Takes a file or a skill's name. Throws InputError if it is no model of ours.
StoredModel read_onnx(const std::string& name_or_path);

}  // namespace whimbrel
