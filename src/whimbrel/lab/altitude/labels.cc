#include "whimbrel/lab/altitude/labels.h"

#include <algorithm>
#include <limits>

#include "whimbrel/lab/flight_plots.h"

namespace whimbrel::altitude {
namespace {

// The vehicle's way: a level tube a little larger than an Iris.
constexpr float kHalfSizeM = 0.5F;
constexpr int kStripM = 30;

// For ways of half, the true and twice the size.
std::array<float, 3> nearest_in_ways(const World& world, const Pose& X_WC, const Pinhole& lens, const Rendering& frame) {
  constexpr std::array kSizes = {0.5F, 1.F, 2.F};
  const Pinhole rays{frame.depth_m.cols, frame.depth_m.rows, lens.horizontal_fov_rad};
  const Quat q_HC = from_roll_pitch_yaw(0, 0, -yaw_of(X_WC.rotation)) * X_WC.rotation;
  const Eigen::Vector3f per_column_H = (q_HC * (-Vec3::UnitY() / rays.focal_px())).cast<float>();
  std::array<float, 3> nearest_m{};
  nearest_m.fill(std::numeric_limits<float>::infinity());
  for (int row = 0; row < rays.height; ++row) {
    Eigen::Vector3f ray_H = (q_HC * rays.unproject(0.5, row + 0.5)).cast<float>();
    for (int column = 0; column < rays.width; ++column, ray_H += per_column_H) {
      const Eigen::Vector3f p_H = frame.depth_m.at<float>(row, column) * ray_H;
      const float size = std::max(std::abs(p_H.y()), std::abs(p_H.z())) / kHalfSizeM;
      if (!(size < kSizes.back() && p_H.x() > 0 && p_H.x() < nearest_m[0])) continue;
      // Ground is in the way only where it rises to the camera's own height.
      if (p_H.z() < 0 && world.objects[frame.objects.at<int>(row, column)].kind == Kind::kGround) continue;
      for (size_t i = 0; i < kSizes.size(); ++i) {
        if (size < kSizes[i]) nearest_m[i] = std::min(nearest_m[i], p_H.x());
      }
    }
  }
  return nearest_m;
}

}  // namespace

Label Geometry::label(const LabelRules& rules) const {
  if (obstacle_m < rules.obstacle_m) return kObstacle;
  return above_m > rules.too_high_m ? kHorizon : kNoObstacle;
}

bool Geometry::clear_cut(const LabelRules& rules) const {
  if (narrow_obstacle_m < rules.obstacle_m / 2) return true;
  return wide_obstacle_m > 2 * rules.obstacle_m && (above_m < rules.too_high_m / 2 || above_m > 2 * rules.too_high_m);
}

Geometry measure_geometry(const Scene& scene, const Pose& X_WC, const Pinhole& lens, const Rendering& frame) {
  const double yaw_rad = yaw_of(X_WC.rotation);
  const Vec2 heading_W(std::cos(yaw_rad), std::sin(yaw_rad));
  double top_m = std::numeric_limits<double>::lowest();
  for (int ahead_m = 0; ahead_m <= kStripM; ahead_m += 2) {
    top_m = std::max(top_m, skyline_at(scene, X_WC.position.head<2>() + ahead_m * heading_W, heading_W, 2));
  }
  const auto [narrow_m, obstacle_m, wide_m] = nearest_in_ways(scene.world(), X_WC, lens, frame);
 return {obstacle_m, narrow_m, wide_m, X_WC.position.z() - top_m};
}

cv::Mat nearest_depth_grid(const cv::Mat& depth_m, cv::Size grid, double range_m) {
  cv::Mat_<float> nearest(grid, static_cast<float>(range_m));
  for (int row = 0; row < depth_m.rows; ++row) {
    const auto* depths = depth_m.ptr<float>(row);
    float* cells = nearest[row * grid.height / depth_m.rows];
    for (int cell = 0; cell < grid.width; ++cell) {
      const float* first = depths + cell * depth_m.cols / grid.width;
      cells[cell] =
          std::min(cells[cell], *std::min_element(first, depths + (cell + 1) * depth_m.cols / grid.width));
    }
  }
  return nearest;
}

}  // namespace whimbrel::altitude
