#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/infer/model.h"

namespace whimbrel {

// What a plain ONNX classifier from elsewhere does not say about itself. What is empty is inferred.
struct ForeignSettings {
  std::vector<std::string> labels;
  std::string normalisation;  // imagenet, unit, signed or bytes.
  std::vector<double> mean;   // Instead: of pixels from 0 to 1, one value or one for each channel.
  std::vector<double> deviation;
  bool bgr = false;
  std::optional<int> side_px;  // For an input of free size.
  std::string outputs;         // logits or probabilities.
};

// An image classifier of ours or from elsewhere. Any number of threads may run it.
struct Classifier {
  // Throws InputError if the model is of another kind.
  static Classifier of(const Model& model);

  // Nothing if the file is Whimbrel's or is not there. Throws InputError if it is not an image classifier,
  // or the settings do not fit it.
  static std::optional<Classifier> foreign(const fs::path& file, const ForeignSettings& settings);

  fs::path path;
  ModelInfo info;
  bool has_depth = false;
  std::function<Prediction(const cv::Mat& rgb)> predict;
};

}  // namespace whimbrel
