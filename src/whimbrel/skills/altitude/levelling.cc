#include "whimbrel/skills/altitude/levelling.h"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace whimbrel::altitude {
namespace {

// Takes (u, v, 1) in the level image to the same in the real one, times the depth.
Eigen::Matrix3d homography(const Pinhole& lens, const Quat& q_LC) {
  const double focal = lens.focal_px();
  Eigen::Matrix3d project;
  project << 0.5 * lens.width, -focal, 0, 0.5 * lens.height, 0, -focal, 1, 0, 0;
  return project * q_LC.conjugate().toRotationMatrix() * project.inverse();
}

}  // namespace

Quat tilt_from_level(const Quat& q_WC) { return from_roll_pitch_yaw(0, 0, -yaw_of(q_WC)) * q_WC; }

cv::Mat level_image(const cv::Mat& rgb, double horizontal_fov_rad, const Quat& q_LC) {
  // OpenCV puts a pixel's centre, not its corner, at whole numbers.
  const Eigen::Affine2d centred(Eigen::Translation2d(0.5, 0.5));
  const Eigen::Matrix<double, 3, 3, Eigen::RowMajor> map =
      centred.inverse().matrix() * homography({rgb.cols, rgb.rows, horizontal_fov_rad}, q_LC) *
      centred.matrix();
  cv::Mat level;
  cv::warpPerspective(rgb, level, cv::Matx33d(map.data()), rgb.size(),
                      cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_CONSTANT, cv::mean(rgb));
  return level;
}

cv::Mat_<uint8_t> cells_in_view(const Pinhole& lens, const Quat& q_LC, cv::Size grid) {
  const Eigen::Matrix3d map = homography(lens, q_LC);
  cv::Mat_<uint8_t> seen(grid);
  for (int row = 0; row < grid.height; ++row) {
    for (int column = 0; column < grid.width; ++column) {
      const Vec3 p =
          map * Vec3((column + 0.5) * lens.width / grid.width, (row + 0.5) * lens.height / grid.height, 1);
      seen(row, column) =
          p.x() > 0 && p.x() < lens.width * p.z() && p.y() > 0 && p.y() < lens.height * p.z() ? 1 : 0;
    }
  }
  return seen;
}

}  // namespace whimbrel::altitude
