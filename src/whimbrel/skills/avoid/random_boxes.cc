#include "whimbrel/skills/avoid/random_boxes.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/error.h"

namespace whimbrel::avoid {

Box draw_random_box(cv::Size frame, Random& random) {
  const double side = frame.height * random.log_uniform(0.1, 1);
  const double stretch = std::sqrt(random.log_uniform(0.6, 1.8));
  const int width = std::clamp(cvRound(side * stretch), 1, frame.width);
  const int height = std::clamp(cvRound(side / stretch), 1, frame.height);
  const auto left = static_cast<float>(random.integer(0, frame.width - width));
  const auto top = static_cast<float>(random.integer(0, frame.height - height));
  return {left, top, left + width, top + height};
}

cv::Mat grey_crop(const cv::Mat& rgb, const Box& box, cv::Size size) {
  const cv::Rect area(cv::Point(cvFloor(box.left), cvFloor(box.top)),
                      cv::Point(cvCeil(box.right), cvCeil(box.bottom)));
  cv::Mat crop;
  cv::cvtColor(rgb(area & cv::Rect({}, rgb.size())), crop, cv::COLOR_RGB2GRAY);
  cv::resize(crop, crop, size, 0, 0, crop.cols > size.width ? cv::INTER_AREA : cv::INTER_LINEAR);
  cv::cvtColor(crop, crop, cv::COLOR_GRAY2RGB);
  return crop;
}

std::vector<Detection> detect_by_random_boxes(const Model& classifier, const cv::Mat& rgb, Random& random,
                                              const RandomBoxOptions& options) {
  const std::optional<int> background = classifier.info().find_class("background");
  if (!background) {
    throw InputError("{} has no class 'background', so it cannot judge random boxes; use a detector",
                     classifier.path().string());
  }
  std::vector<Detection> accepted;
  for (int i = 0; i < options.count; ++i) {
    const Box box = draw_random_box(rgb.size(), random);
    const Prediction prediction = classifier.predict(grey_crop(rgb, box, classifier.info().input_size));
    const int label = prediction.best_class();
    const float score = prediction.probabilities[label];
    if (label != *background && score >= options.threshold) accepted.push_back({box, label, score});
  }
  std::ranges::stable_sort(accepted, std::greater(), &Detection::score);

  // Each of the best takes in those that overlap it, and moves to their mean.
  std::vector<Detection> merged;
  while (!accepted.empty()) {
    const Detection best = accepted.front();
    const auto group = std::ranges::stable_partition(accepted, [&](const Detection& other) {
      return other.label != best.label || intersection_over_union(other.box, best.box) < 0.3F;
    });
    Box sum;
    for (const Detection& one : group) {
      sum = {sum.left + one.box.left, sum.top + one.box.top, sum.right + one.box.right,
             sum.bottom + one.box.bottom};
    }
    merged.push_back({sum.scaled(1.F / group.size(), 1.F / group.size()), best.label, best.score});
    accepted.erase(group.begin(), group.end());
  }
  return merged;
}

}  // namespace whimbrel::avoid
