#include "whimbrel/skills/levelling.h"

#include <opencv2/core.hpp>
#include <opencv2/core/hal/intrin.hpp>

#include "whimbrel/core/image.h"

namespace whimbrel {
namespace {

// Takes (u, v, 1) in the level image to the same in the real one, times the depth.
Eigen::Matrix3d homography(const Pinhole& lens, const Quat& q_LC) {
  const double focal = lens.focal_px();
  Eigen::Matrix3d project;
  project << 0.5 * lens.width, -focal, 0, 0.5 * lens.height, 0, -focal, 1, 0, 0;
  return project * q_LC.conjugate().toRotationMatrix() * project.inverse();
}

// OpenCV's own mean and warp take a third as long as the network.
constexpr int kSteps = 256;  // Between two pixels.

// Adds the mean colour on all sides: one pixel before, and enough after for `interpolate` to read.
cv::Mat bordered(const cv::Mat& rgb) {
  cv::Mat source(rgb.rows + 3, rgb.cols + 4, CV_8UC3);
  const cv::Vec3b mean = resize_area(resize_area(rgb, {8, 8}), {1, 1}).at<cv::Vec3b>(0);
  std::fill_n(source.ptr<cv::Vec3b>(0), source.cols, mean);
  for (int row = 1; row < source.rows; ++row) std::copy_n(source.ptr(0), source.step[0], source.ptr(row));
  for (int row = 0; row < rgb.rows; ++row) std::copy_n(rgb.ptr(row), 3 * rgb.cols, source.ptr(row + 1, 1));
  return source;
}

// Writes eight bytes, of which the first three are the colour at (u, v), in steps.
void interpolate(const cv::Mat& source, unsigned u, unsigned v, uint8_t* colour) {
  const auto mix = [](const cv::v_uint16x8& from, const cv::v_uint16x8& to, unsigned share) {
    return cv::v_add_wrap(cv::v_shl<8>(from),
                          cv::v_mul_wrap(cv::v_sub_wrap(to, from), cv::v_setall_u16(share)));
  };
  const uint8_t* top = source.data + v / kSteps * source.step[0] + size_t{u / kSteps} * 3;
  const cv::v_uint16x8 sums =
      mix(cv::v_load_expand(top), cv::v_load_expand(top + source.step[0]), v % kSteps);
  const cv::v_uint16x8 left = cv::v_shr<8>(cv::v_add(sums, cv::v_setall_u16(kSteps / 2)));
  cv::v_rshr_pack_store<8>(colour, mix(left, cv::v_rotate_right<3>(left), u % kSteps));
}

}  // namespace

Quat tilt_from_level(const Quat& q_WC) { return from_roll_pitch_yaw(0, 0, -yaw_of(q_WC)) * q_WC; }

cv::Mat level_image(const cv::Mat& rgb, double horizontal_fov_rad, const Quat& q_LC) {
  // Whole numbers are pixels' centres here, not their corners.
  const Eigen::Affine2d centred(Eigen::Translation2d(0.5, 0.5));
  const Eigen::Matrix3d map = centred.inverse().matrix() *
                              homography({rgb.cols, rgb.rows, horizontal_fov_rad}, q_LC) * centred.matrix();
  const cv::Mat source = bordered(rgb);
  const Eigen::Matrix3f to_source =
      (Eigen::Translation2d(1, 1) * Eigen::Projective2d(map)).matrix().cast<float>();
  cv::Mat level(rgb.size(), CV_8UC3);
  std::vector<uint8_t> line(3 * rgb.cols + 8);
  const Eigen::ArrayXf columns = Eigen::ArrayXf::LinSpaced(rgb.cols, 0, static_cast<float>(rgb.cols - 1));
  Eigen::ArrayXf scale;
  std::array<Eigen::ArrayXi, 2> places;
  for (int row = 0; row < rgb.rows; ++row) {
    const Eigen::Vector3f first = to_source * Eigen::Vector3f(0, static_cast<float>(row), 1);
    // What is behind the camera lands far outside the image.
    scale = kSteps / (first.z() + to_source(2, 0) * columns).max(1e-6F);
    for (const int axis : {0, 1}) {
      const auto most = static_cast<float>(kSteps * ((axis == 0 ? rgb.cols : rgb.rows) + 1));
      places[axis] = ((first[axis] + to_source(axis, 0) * columns) * scale)
                         .max<Eigen::PropagateNumbers>(0.F)
                         .min(most)
                         .cast<int>();
    }
    for (int column = 0; column < rgb.cols; ++column)
      interpolate(source, places[0][column], places[1][column], &line[3 * column]);
    std::copy_n(line.data(), 3 * rgb.cols, level.ptr(row));
  }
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

}  // namespace whimbrel
