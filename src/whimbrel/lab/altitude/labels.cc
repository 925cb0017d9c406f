#include "whimbrel/lab/altitude/labels.h"

#include <algorithm>
#include <limits>

#include "whimbrel/lab/flight_plots.h"

namespace whimbrel::altitude {
namespace {

// The vehicle's way: a level tube a little larger than an Iris.
constexpr float kHalfWidthM = 0.6F;
constexpr float kHalfHeightM = 0.5F;
constexpr int kStripM = 30;

double nearest_in_way(const World& world, const Pose& X_WC, const Pinhole& lens, const Rendering& frame) {
  const Pinhole rays{frame.depth_m.cols, frame.depth_m.rows, lens.horizontal_fov_rad};
  const Quat q_HC = from_roll_pitch_yaw(0, 0, -yaw_of(X_WC.rotation)) * X_WC.rotation;
  const Eigen::Vector3f per_column_H = (q_HC * (-Vec3::UnitY() / rays.focal_px())).cast<float>();
  float nearest_m = std::numeric_limits<float>::infinity();
  for (int row = 0; row < rays.height; ++row) {
    Eigen::Vector3f ray_H = (q_HC * rays.unproject(0.5, row + 0.5)).cast<float>();
    for (int column = 0; column < rays.width; ++column, ray_H += per_column_H) {
      const Eigen::Vector3f p_H = frame.depth_m.at<float>(row, column) * ray_H;
      const bool in_way = std::abs(p_H.y()) < kHalfWidthM && std::abs(p_H.z()) < kHalfHeightM && p_H.x() > 0;
      if (!in_way || p_H.x() >= nearest_m) continue;
      // Ground is in the way only where it rises to the camera's own height.
      if (p_H.z() < 0 && world.objects[frame.objects.at<int>(row, column)].kind == Kind::kGround) continue;
      nearest_m = p_H.x();
    }
  }
  return nearest_m;
}

}  // namespace

Label Geometry::label(const LabelRules& rules) const {
  if (obstacle_m < rules.obstacle_m) return kObstacle;
  return above_m > rules.too_high_m ? kHorizon : kNoObstacle;
}

Geometry measure_geometry(const Scene& scene, const Pose& X_WC, const Pinhole& lens, const Rendering& frame) {
  const double yaw_rad = yaw_of(X_WC.rotation);
  const Vec2 heading_W(std::cos(yaw_rad), std::sin(yaw_rad));
  double top_m = std::numeric_limits<double>::lowest();
  for (int ahead_m = 0; ahead_m <= kStripM; ahead_m += 2) {
    top_m = std::max(top_m, skyline_at(scene, X_WC.position.head<2>() + ahead_m * heading_W, heading_W, 2));
  }
  return {nearest_in_way(scene.world(), X_WC, lens, frame), X_WC.position.z() - top_m};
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
