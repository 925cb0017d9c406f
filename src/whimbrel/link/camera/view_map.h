#pragma once

#include <opencv2/core/mat.hpp>

#include "whimbrel/link/camera/calibration.h"

namespace whimbrel {

// Turns a camera's images into those of the ideal camera that a model was trained for.
class ViewMap {
 public:
  // The view looks `pitch_rad` below the body's nose if the camera covers that, or else upright along the
  // camera's own axis. Throws InputError if the camera is too narrow for either, or points too far from the
  // nose.
  ViewMap(const Calibration& lens, const Quat& q_BC, const Pinhole& view, double pitch_rad = 0);

  cv::Size source_size() const { return source_size_; }
  const Quat& q_CV() const { return q_CV_; }  // The view V in the camera's frame.

  cv::Mat apply(const cv::Mat& rgb) const;

  // For a depth image of any size over the camera's view. The view must look along the camera's axis.
  cv::Mat apply_to_depth(const cv::Mat& depth_m) const;

 private:
  cv::Size source_size_;
  cv::Size view_size_;
  Quat q_CV_;
  cv::Mat whole_pixels_;
  cv::Mat fractions_;
};

}  // namespace whimbrel
