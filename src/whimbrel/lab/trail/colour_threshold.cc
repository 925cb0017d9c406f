#include "whimbrel/lab/trail/colour_threshold.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "whimbrel/core/image.h"
#include "whimbrel/skills/trail/sight.h"

namespace whimbrel::trail {
namespace {

constexpr int kColumns = 32;
constexpr int kRows = 12;
using Pixels = Eigen::Array<float, kRows, kColumns>;

constexpr std::array kMeasures = {"brightness", "redness", "greenness", "blueness", "saturation"};

Pixels measure(const cv::Mat& rgb, size_t which) {
  const cv::Mat small = resize_area(rgb, {kColumns, 2 * kRows});
  return Pixels::NullaryExpr([&](Eigen::Index row, Eigen::Index column) {
    const auto& pixel = small.at<cv::Vec3b>(static_cast<int>(kRows + row), static_cast<int>(column));
    const Eigen::Array3f colour(pixel[0], pixel[1], pixel[2]);
    if (which == 0) return colour.mean();
    return (which < 4 ? colour[static_cast<int>(which) - 1] : colour.maxCoeff() - colour.minCoeff()) /
           (colour.sum() + 1);
  });
}

float quantile(std::vector<float> values, double share) {
  const auto place = values.begin() + static_cast<int>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

// `rightness` is each picture's mean column, from -1 to 1.
double best_accuracy(std::span<const Sample> samples, const std::vector<float>& rightness) {
  int best = 0;
  for (int step = 0; step < 25; ++step) {
    const double edge = 0.02 * step;
    int right = 0;
    for (size_t i = 0; i < samples.size(); ++i)
      right += samples[i].label == (rightness[i] < -edge  ? kLeft
                                    : rightness[i] > edge ? kRight
                                                          : kCentre)
                   ? 1
                   : 0;
    best = std::max(best, right);
  }
  return best / static_cast<double>(samples.size());
}

}  // namespace

ThresholdScore score_colour_threshold(std::span<const Sample> samples) {
  const Pixels columns = Eigen::Array<float, 1, kColumns>::LinSpaced(-1, 1).replicate<kRows, 1>();
  ThresholdScore best;
  for (size_t which = 0; which < kMeasures.size(); ++which) {
    std::vector<Pixels> pictures;
    std::vector<float> all;
    for (const Sample& sample : samples) {
      const Pixels& pixels = pictures.emplace_back(measure(sample.rgb, which));
      all.insert(all.end(), pixels.data(), pixels.data() + pixels.size());
    }
    for (const int percent : {10, 20, 35, 50, 65, 80, 90}) {
      const float common = quantile(all, percent / 100.0);
      for (const bool own : {false, true}) {
        std::array<std::vector<float>, 2> rightness;
        for (const Pixels& pixels : pictures) {
          const float threshold =
              own ? quantile({pixels.data(), pixels.data() + pixels.size()}, percent / 100.0) : common;
          const Pixels above = (pixels > threshold).cast<float>();
          rightness[0].push_back(((1 - above) * columns).sum() / ((1 - above).sum() + 1));
          rightness[1].push_back((above * columns).sum() / (above.sum() + 1));
        }
        for (size_t above = 0; above < 2; ++above) {
          const double accuracy = best_accuracy(samples, rightness.at(above));
          if (accuracy <= best.accuracy) continue;
          best = {accuracy, fmt::format("{} {} the {}th percentile of {}", kMeasures.at(which),
                                        above == 1 ? "above" : "below", percent,
                                        own ? "each picture" : "all pictures")};
        }
      }
    }
  }
  return best;
}

}  // namespace whimbrel::trail
