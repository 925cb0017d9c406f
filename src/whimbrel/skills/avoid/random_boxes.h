#pragma once

// The study's detector: a classifier is asked about boxes drawn at random.

#include <vector>

#include "whimbrel/core/detection.h"
#include "whimbrel/core/random.h"
#include "whimbrel/infer/model.h"

namespace whimbrel::avoid {

struct RandomBoxOptions {
  int count = 200;
  float threshold = 0.9F;
};

// Anywhere inside the frame, from a tenth of its height to all of it.
Box draw_random_box(cv::Size frame, Random& random);

// What the classifier is shown, in training as in flight. Its three channels are equal.
cv::Mat grey_crop(const cv::Mat& rgb, const Box& box, cv::Size size);

// `classifier` has a class named "background"; its other classes are objects. Accepted boxes that overlap are
// merged. The best comes first.
std::vector<Detection> detect_by_random_boxes(const Model& classifier, const cv::Mat& rgb, Random& random,
                                              const RandomBoxOptions& options = {});

}  // namespace whimbrel::avoid
