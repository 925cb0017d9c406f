#include "whimbrel/link/camera/view_map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/calib3d.hpp>
#include <opencv2/core/eigen.hpp>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

constexpr double kFurthestFromNose_rad = radians(25);
constexpr int kMostSamplesPerSide = 4;

// For each of the view's pixels, its x and y in the camera's image.
using Lookup = std::array<cv::Mat1f, 2>;

Lookup look_up(const Calibration& lens, const Quat& q_CV, const Pinhole& view) {
  Eigen::Matrix3d optical_from_ours;  // OpenCV's camera frame is right-down-forward.
  optical_from_ours << 0, -1, 0, 0, 0, -1, 1, 0, 0;
  cv::Matx33d rotation;
  cv::eigen2cv(Eigen::Matrix3d(optical_from_ours * q_CV.inverse() * optical_from_ours.transpose()), rotation);
  const Calibration ideal = Calibration::ideal(view);
  Lookup lookup;
  const auto fill = [&](auto make) {
    make(lens.matrix, lens.distortion, rotation, ideal.matrix, ideal.size, CV_32FC1, lookup[0], lookup[1]);
  };
  lens.fisheye ? fill(cv::fisheye::initUndistortRectifyMap) : fill(cv::initUndistortRectifyMap);
  return lookup;
}

bool covers(cv::Size source, const Lookup& lookup) {
  const auto& [x, y] = lookup;
  const double slack_px = 0.5 + 0.005 * source.width;  // A field of view is typed to a degree at best.
  if (!cv::checkRange(x, true, nullptr, -slack_px, source.width - 1 + slack_px) ||
      !cv::checkRange(y, true, nullptr, -slack_px, source.height - 1 + slack_px)) {
    return false;
  }
  // Beyond the lens's edge, a distortion polynomial can fold back into the image, mirrored.
  for (int v = 1; v < x.rows; ++v) {
    for (int u = 1; u < x.cols; ++u) {
      const float area = (x(v, u) - x(v, u - 1)) * (y(v, u) - y(v - 1, u)) -
                         (y(v, u) - y(v, u - 1)) * (x(v, u) - x(v - 1, u));
      if (area <= 0) return false;
    }
  }
  return true;
}

double field_deg(int pixels, double focal_px, bool fisheye) {
  return degrees(fisheye ? pixels / focal_px : 2 * std::atan(0.5 * pixels / focal_px));
}

}  // namespace

ViewMap::ViewMap(const Calibration& lens, const Quat& q_BC, const Pinhole& view, double pitch_rad)
    : source_size_(lens.size), view_size_(view.width, view.height) {
  // Each of the view's pixels averages several of the camera's, as the training images' did.
  const int samples =
      std::clamp(static_cast<int>(std::lround(lens.matrix(0, 0) / view.focal_px())), 1, kMostSamplesPerSide);
  const Pinhole fine{view.width * samples, view.height * samples, view.horizontal_fov_rad};
  const Vec3 axis_B = q_BC * Vec3::UnitX();
  const bool faces_forward = axis_B.x() >= std::cos(kFurthestFromNose_rad) - 1e-9;
  const Quat upright_B =
      from_roll_pitch_yaw(0, -std::asin(std::clamp(axis_B.z(), -1.0, 1.0)), yaw_towards(axis_B.head<2>()));
  for (const Quat& q_BV : {from_roll_pitch_yaw(0, pitch_rad, 0), upright_B}) {
    q_CV_ = q_BC.inverse() * q_BV;
    if (const Lookup lookup = look_up(lens, q_CV_, fine); covers(lens.size, lookup)) {
      cv::convertMaps(lookup[0], lookup[1], whole_pixels_, fractions_, CV_16SC2);
      return;
    }
    if (!faces_forward) {
      throw InputError(
          "the camera points {:.0f} degrees from the nose and does not see all that lies ahead; mount it "
          "within {:.0f}",
          degrees(std::acos(std::clamp(axis_B.x(), -1.0, 1.0))), degrees(kFurthestFromNose_rad));
    }
  }
  throw InputError(
      "the camera is too narrow: it sees about {:.0f} by {:.0f} degrees, and the model needs {:.0f} by "
      "{:.0f}, "
      "upright; fit a wider lens, or train a model for a narrower view",
      field_deg(lens.size.width, lens.matrix(0, 0), lens.fisheye),
      field_deg(lens.size.height, lens.matrix(1, 1), lens.fisheye), degrees(view.horizontal_fov_rad),
      degrees(view.vertical_fov_rad()));
}

cv::Mat ViewMap::apply(const cv::Mat& rgb) const {
  cv::Mat view;
  cv::remap(rgb, view, whole_pixels_, fractions_, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  if (view.size() != view_size_) cv::resize(view, view, view_size_, 0, 0, cv::INTER_AREA);
  return view;
}

cv::Mat ViewMap::apply_to_depth(const cv::Mat& depth_m) const {
  // A mean of two depths would be a surface that is not there.
  cv::Mat view_m;
  cv::resize(depth_m, view_m, source_size_, 0, 0, cv::INTER_NEAREST_EXACT);
  cv::remap(view_m, view_m, whole_pixels_, cv::noArray(), cv::INTER_NEAREST, cv::BORDER_REPLICATE);
  return view_m;
}

}  // namespace whimbrel
