#pragma once

#include <map>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <vector>

#include "whimbrel/core/detection.h"
#include "whimbrel/core/files.h"
#include "whimbrel/infer/model_info.h"

namespace whimbrel {

struct Prediction {
  std::vector<float> probabilities;  // In the order of ModelInfo::classes.

  // The dense outputs by name, one CV_32F grid over the image for each channel. "depth" has two: the natural
  // log of the depth in metres, and the log of the Laplace scale of that log's error.
  std::map<std::string, std::vector<cv::Mat>> maps;

  std::vector<float> values;  // The output "values": measures of the whole image.

  int best_class() const;
};

// A model file, run on the calling thread. Copies share the weights, and any number of threads may run one.
class Model {
 public:
  // An ONNX file, or a skill's name for its shipped model. Throws InputError if it is none of ours.
  explicit Model(const std::string& name_or_path);

  const fs::path& path() const;
  const ModelInfo& info() const;
  bool has_output(const std::string& name) const;

  // Throws InputError, naming the file, if the model is of another kind.
  void require(ModelInfo::Kind kind) const;

  // Runs a classifier on a CV_8UC3 RGB image of any size, which is stretched to the model's input.
  Prediction predict(const cv::Mat& rgb) const;

  // Runs a detector on such an image. The boxes are in its pixels, the best first.
  std::vector<Detection> detect(const cv::Mat& rgb, float min_score = 0.25F) const;

  // Runs a policy on one or more observations laid end to end, and returns their actions likewise.
  std::vector<float> act(std::span<const float> observations) const;

 private:
  struct Session;
  std::shared_ptr<const Session> session_;
};

}  // namespace whimbrel
