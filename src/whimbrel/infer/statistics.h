#pragma once

#include <map>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <vector>

namespace whimbrel {

struct Statistics {
  float least = 0;  // The range always includes zero.
  float most = 0;
  std::vector<double> channel_means;
};

// Of each output of an ONNX graph, by name, over RGB images of its input's size.
std::map<std::string, Statistics> measure_outputs(const std::string& bytes, std::span<const cv::Mat> images);

}  // namespace whimbrel
