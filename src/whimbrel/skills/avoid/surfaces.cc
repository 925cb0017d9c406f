#include "whimbrel/skills/avoid/surfaces.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace whimbrel::avoid {
namespace {

constexpr double kCube_m = 0.18;
constexpr float kFurthest_m = 6;  // Beyond this, a small depth camera's error is larger than a cube.
constexpr int kColumns = 64;
constexpr int kLeastEvidence = 2;
constexpr int kMostEvidence = 6;

// The nearest reading in each block, so that a thin thing survives. NaN if a block has none.
cv::Mat1f shrink(const cv::Mat1f& depth_m) {
  const int columns = std::min(kColumns, depth_m.cols);
  const int rows = std::max(1, depth_m.rows * columns / depth_m.cols);
  cv::Mat1f nearest_m(rows, columns, std::numeric_limits<float>::quiet_NaN());
  for (int v = 0; v < depth_m.rows; ++v) {
    for (int u = 0; u < depth_m.cols; ++u) {
      float& block_m = nearest_m(v * rows / depth_m.rows, u * columns / depth_m.cols);
      if (depth_m(v, u) > 0 && !(block_m < depth_m(v, u))) block_m = depth_m(v, u);
    }
  }
  return nearest_m;
}

bool sees_past(const cv::Mat1f& depth_m, const Pinhole& lens, const Vec3& p_C) {
  if (p_C.x() < 0.2 || p_C.x() > kFurthest_m) return false;
  const Vec2 pixel = lens.project(p_C);
  const int column = static_cast<int>(pixel.x() * depth_m.cols / lens.width);
  const int row = static_cast<int>(pixel.y() * depth_m.rows / lens.height);
  if (column < 1 || row < 1 || column + 1 >= depth_m.cols || row + 1 >= depth_m.rows) return false;
  int beyond = 0;
  for (const float value_m : cv::Mat1f(depth_m, cv::Rect(column - 1, row - 1, 3, 3))) {
    if (value_m < p_C.x() + 0.12) return false;
    beyond += value_m > 0;
  }
  return beyond > 4;
}

}  // namespace

void Surfaces::update(const Camera& camera, const cv::Mat& depth_m, const Eigen::AlignedBox3d& keep_R) {
  const cv::Mat1f nearest_m = shrink(depth_m);
  const Pose X_CR = camera.X_RC.inverse();
  for (auto& [place, cube] : cubes_) {
    if (sees_past(nearest_m, camera.lens, X_CR * cube.point_R)) cube.evidence -= 3;
  }
  std::erase_if(cubes_, [&](const auto& entry) {
    return entry.second.evidence <= 0 || !keep_R.contains(entry.second.point_R);
  });

  for (int v = 0; v < nearest_m.rows; ++v) {
    for (int u = 0; u < nearest_m.cols; ++u) {
      if (!(nearest_m(v, u) < kFurthest_m)) continue;
      const Vec3 ray_C = camera.lens.unproject((u + 0.5) * camera.lens.width / nearest_m.cols,
                                               (v + 0.5) * camera.lens.height / nearest_m.rows);
      const Vec3 point_R = camera.X_RC * (nearest_m(v, u) * ray_C);
      if (!keep_R.contains(point_R)) continue;
      const Eigen::Array3i place = (point_R / kCube_m).array().floor().cast<int>();
      Cube& cube = cubes_[{place.x(), place.y(), place.z()}];
      cube.evidence = std::min(cube.evidence + 1, kMostEvidence);
      cube.point_R += (point_R - cube.point_R) / cube.evidence;
    }
  }
}

std::vector<Vec3> Surfaces::points_R() const {
  std::vector<Vec3> points_R;
  for (const auto& [place, cube] : cubes_) {
    if (cube.evidence >= kLeastEvidence) points_R.push_back(cube.point_R);
  }
  return points_R;
}

}  // namespace whimbrel::avoid
