#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <string>

#include "whimbrel/infer/model.h"

namespace whimbrel {

// The bytes of a model file whose convolutions work on 8-bit integers, over the ranges that these RGB images
// of the input's size reach. It keeps the float weights, so `read_onnx` finds in it what it found before.
// Throws InputError if the model has no float convolution with a batch norm.
std::string quantise(const Model& model, std::span<const cv::Mat> images);

}  // namespace whimbrel
