#include "whimbrel/lab/altitude/labels.h"

#include <algorithm>
#include <limits>
#include <opencv2/core.hpp>

#include "whimbrel/lab/flight_plots.h"
#include "whimbrel/skills/levelling.h"

namespace whimbrel::altitude {
namespace {

// The vehicle's way: a level tube a little larger than an Iris.
constexpr float kHalfSizeM = 0.5F;
constexpr int kStripM = 30;

// For ways of half, the true and twice the size.
std::array<float, 3> nearest_in_ways(const World& world, const Pose& X_WC, const Pinhole& lens,
                                     const Rendering& frame) {
  constexpr std::array kSizes = {0.5F, 1.F, 2.F};
  const Pinhole rays{frame.depth_m.cols, frame.depth_m.rows, lens.horizontal_fov_rad};
  const Quat q_LC = tilt_from_level(X_WC.rotation);
  const Eigen::Vector3f per_column_L = (q_LC * (-Vec3::UnitY() / rays.focal_px())).cast<float>();
  std::array<float, 3> nearest_m{};
  nearest_m.fill(std::numeric_limits<float>::infinity());
  for (int row = 0; row < rays.height; ++row) {
    Eigen::Vector3f ray_L = (q_LC * rays.unproject(0.5, row + 0.5)).cast<float>();
    for (int column = 0; column < rays.width; ++column, ray_L += per_column_L) {
      const Eigen::Vector3f p_L = frame.depth_m.at<float>(row, column) * ray_L;
      const float size = std::max(std::abs(p_L.y()), std::abs(p_L.z())) / kHalfSizeM;
      const bool in_way = size < kSizes.back() && p_L.x() > 0 && p_L.x() < nearest_m[0];
      if (!in_way) continue;
      // Ground is in the way only where it rises to the camera's own height.
      if (p_L.z() < 0 && world.objects[frame.objects.at<int>(row, column)].kind == Kind::kGround) continue;
      for (size_t i = 0; i < kSizes.size(); ++i) {
        if (size < kSizes[i]) nearest_m[i] = std::min(nearest_m[i], p_L.x());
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
  return wide_obstacle_m > 2 * rules.obstacle_m &&
         (above_m < rules.too_high_m / 2 || above_m > 2 * rules.too_high_m);
}

Geometry measure_geometry(const Scene& scene, const Pose& X_WC, const Pinhole& lens, const Rendering& frame) {
  const double yaw_rad = yaw_of(X_WC.rotation);
  const Vec2 heading_W = direction_of(yaw_rad);
  double top_m = std::numeric_limits<double>::lowest();
  for (int ahead_m = 0; ahead_m <= kStripM; ahead_m += 2) {
    top_m = std::max(top_m, skyline_at(scene, X_WC.position.head<2>() + ahead_m * heading_W, heading_W, 2));
  }
  const auto [narrow_m, obstacle_m, wide_m] = nearest_in_ways(scene.world(), X_WC, lens, frame);
  return {obstacle_m, narrow_m, wide_m, X_WC.position.z() - top_m};
}

cv::Mat nearest_depth_grid(const cv::Mat& depth_m, double horizontal_fov_rad, const Quat& q_LC, cv::Size grid,
                           double range_m) {
  const Pinhole rays{depth_m.cols, depth_m.rows, horizontal_fov_rad};
  const double focal = rays.focal_px();
  const Vec3 per_column_L = q_LC * (-Vec3::UnitY() / focal);
  const Vec2 cells_per_slope(focal * grid.width / rays.width, focal * grid.height / rays.height);
  cv::Mat_<float> nearest(grid, static_cast<float>(range_m));
  for (int row = 0; row < rays.height; ++row) {
    Vec3 ray_L = q_LC * rays.unproject(0.5, row + 0.5);
    for (int column = 0; column < rays.width; ++column, ray_L += per_column_L) {
      const double depth = depth_m.at<float>(row, column) * ray_L.x();
      const bool in_range = depth > 0 && depth < range_m;
      if (!in_range) continue;
      const cv::Point cell(cvFloor(0.5 * grid.width - cells_per_slope.x() * ray_L.y() / ray_L.x()),
                           cvFloor(0.5 * grid.height - cells_per_slope.y() * ray_L.z() / ray_L.x()));
      if (cv::Rect({}, grid).contains(cell))
        nearest(cell) = std::min(nearest(cell), static_cast<float>(depth));
    }
  }
  nearest.setTo(0, cells_in_view(rays, q_LC, grid) == 0);
  return nearest;
}

}  // namespace whimbrel::altitude
