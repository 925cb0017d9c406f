#pragma once

#include <opencv2/core/matx.hpp>
#include <opencv2/core/types.hpp>
#include <vector>

#include "whimbrel/core/files.h"
#include "whimbrel/core/pinhole.h"

namespace whimbrel {

// A real lens, in OpenCV's terms: the centre of the top left pixel is (0, 0).
struct Calibration {
  // A ROS camera_info file, or the YAML that OpenCV's calibration writes.
  static Calibration load(const fs::path& file);
  static Calibration ideal(const Pinhole& lens);

  // The same lens at another resolution. Throws InputError if the shape differs, since the crop is unknown.
  Calibration scaled_to(cv::Size other) const;

  cv::Size size;
  cv::Matx33d matrix;
  std::vector<double> distortion;
  bool fisheye = false;
};

}  // namespace whimbrel
