#pragma once

#include <map>
#include <opencv2/core/types.hpp>
#include <optional>
#include <string>
#include <vector>

namespace whimbrel {

// What a model file says about itself, in its ONNX metadata.
struct ModelInfo {
  enum class Kind {
    kClassifier,  // An image in; class probabilities and perhaps dense maps out.
    kPolicy,      // A vector in, a vector out.
    kDetector,    // An image in, boxes out.
  };

  Kind kind = Kind::kClassifier;
  std::string skill;
  std::vector<std::string> classes;
  cv::Size input_size;                       // A policy's is its number of inputs by one.
  std::optional<double> horizontal_fov_rad;  // Of the camera that it was trained for.
  std::string recipe;                        // YAML, with `extends` resolved.
  std::string credits;
  std::vector<cv::Size2f> anchors_px;  // Of a detector in YOLO's form; see detect.h.

  std::optional<int> find_class(const std::string& name) const;
};

using Metadata = std::map<std::string, std::string>;

Metadata to_metadata(const ModelInfo& info);

// Throws InputError, naming `file`, if the metadata is foreign, damaged or of a newer format.
ModelInfo parse_metadata(const Metadata& metadata, const std::string& file);

}  // namespace whimbrel
