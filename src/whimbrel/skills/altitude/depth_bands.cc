#include "whimbrel/skills/altitude/depth_bands.h"

#include <algorithm>
#include <cmath>

namespace whimbrel::altitude {
namespace {

constexpr float kInFrontM = 0.2F;
constexpr float kBehindM = 0.6F;
constexpr float kSkyM = 30;

// Between these error scales, as in fog or before a blank wall, the network ceases to vouch for free space.
constexpr float kSureScale = 0.4F;
constexpr float kGuessScale = 0.9F;
constexpr float kDoubtCost = 0.6F;

// In error scales: how far before the predicted depth free space ends, and a surface may begin.
constexpr float kFreeScales = 1.5F;
constexpr float kNearScales = 0.5F;

constexpr float kGroundScales = 1.5F;
constexpr float kGroundMost = 1.2F;

constexpr float kWellBelowM = 2.5F;

// In heights below the camera. Something that is well below gets more benefit of the doubt.
bool may_be_ground(double below_m, float scale, double ground_m) {
  if (std::isinf(ground_m)) return scale > 0.5F * kSureScale;
  const float error = below_m > kWellBelowM ? 2 * scale : std::min(kGroundScales * scale, kGroundMost);
  return below_m < ground_m && below_m > ground_m * std::exp(-error);
}

}  // namespace

DepthBands DepthBands::from_network(const cv::Mat& log_depth, const cv::Mat& log_scale, const View& view,
                                    double caution) {
  DepthBands bands{log_depth.cols, log_depth.rows, std::vector<Band>(log_depth.total())};
  const Vec3 up_C = view.q_WC.conjugate() * Vec3::UnitZ();
  const Pinhole& lens = view.lens;
  const Vec3 corner_C = lens.unproject(0, 0);
  const Vec3 cell_C =
      (lens.unproject(lens.width, lens.height) - corner_C).cwiseQuotient(Vec3(1, bands.columns, bands.rows));
  int in_view = 0;
  int guesses = 0;
  std::vector<double> sure_below_m;
  for (int row = 0; row < bands.rows; ++row) {
    for (int column = 0; column < bands.columns; ++column) {
      if (view.in_view(row, column) == 0) continue;
      const float depth = std::exp(log_depth.at<float>(row, column));
      const float scale = std::exp(log_scale.at<float>(row, column));
      const float error = static_cast<float>(caution) * std::min(scale, kGuessScale);
      const float doubt = std::clamp((scale - kSureScale) / (kGuessScale - kSureScale), 0.F, 1.F);
      // The label is the cell's nearest point, which on level ground is at its lower edge.
      const double rise = up_C.dot(corner_C + cell_C.cwiseProduct(Vec3(0, column + 0.5, row + 1)));
      ++in_view;
      guesses += doubt > 0.7F ? 1 : 0;
      if (rise < -0.45 && doubt < 0.5F) sure_below_m.push_back(-rise * depth);
      Band& band = bands.cells[row * bands.columns + column];
      band.free_m = (1 - doubt) * depth / (1 + kFreeScales * error) - kInFrontM;
      band.sky = rise > -0.01 && depth > kSkyM && doubt == 0;

      // Bare ground gives no clue to its distance. What may be just the ground that the rangefinder has
      // measured is no obstacle; nor is the space before it known to be free.
      if (view.above_surface_m && rise < 0 && may_be_ground(-rise * depth, scale, *view.above_surface_m))
        continue;
      band.trust = 1 - kDoubtCost * doubt;
      band.near_m = depth / (1 + kNearScales * error) - kInFrontM;
      band.far_m = depth * std::min(1 + error, 1.25F) + kBehindM;
    }
  }
  bands.blind = guesses > 0.7 * in_view;
  if (std::ssize(sure_below_m) > bands.columns) {
    const auto middle = sure_below_m.begin() + std::ssize(sure_below_m) / 2;
    std::ranges::nth_element(sure_below_m, middle);
    bands.ground_below_m = *middle;
  }
  return bands;
}

}  // namespace whimbrel::altitude
