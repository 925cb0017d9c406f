#include "whimbrel/sim/depth_camera.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace whimbrel {
namespace {

constexpr float kNearest_m = 0.3F;
constexpr float kFurthest_m = 8;
constexpr double kError_m = 0.005;  // At one metre.
constexpr double kLostPixels = 0.02;
constexpr double kLostAtEdges = 0.5;
constexpr double kLostPatches = 0.05;
constexpr int kPatchPx = 8;

}  // namespace

cv::Mat sense_depth(const cv::Mat& true_depth_m, Random random) {
  const cv::Mat1f truth_m = true_depth_m;
  cv::Mat1f sensed_m(truth_m.rows / 2, truth_m.cols / 2);
  for (int top = 0; top < sensed_m.rows; top += kPatchPx) {
    for (int left = 0; left < sensed_m.cols; left += kPatchPx) {
      // Stereo matches whole windows, so neighbours fail and err together.
      const bool patch_lost = random.chance(kLostPatches);
      const double patch_error = random.normal();
      for (int v = top; v < std::min(top + kPatchPx, sensed_m.rows); ++v) {
        for (int u = left; u < std::min(left + kPatchPx, sensed_m.cols); ++u) {
          const float depth_m = truth_m(2 * v, 2 * u);
          const bool edge = std::abs(truth_m(2 * v + 1, 2 * u + 1) - depth_m) > 0.1F * depth_m;
          if (patch_lost || depth_m < kNearest_m || random.chance(edge ? kLostAtEdges : kLostPixels)) {
            sensed_m(v, u) = std::numeric_limits<float>::quiet_NaN();
          } else if (depth_m > kFurthest_m) {
            sensed_m(v, u) = std::numeric_limits<float>::infinity();
          } else {
            const double error = (patch_error + random.uniform(-1, 1) * std::sqrt(3.0)) / std::sqrt(2.0);
            sensed_m(v, u) = depth_m + static_cast<float>(kError_m * depth_m * depth_m * error);
          }
        }
      }
    }
  }
  return sensed_m;
}

}  // namespace whimbrel
