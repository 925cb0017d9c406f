#pragma once

#include "whimbrel/core/frames.h"
#include "whimbrel/core/image.h"

namespace whimbrel {

// The standard deviation of each colour over a grid, whose cells average the sensor's noise away. A network
// gives an answer even for a covered lens; this tells one.
inline Vec3 contrast_of(const cv::Mat& rgb, cv::Size grid) {
  const cv::Mat cells = resize_area(rgb, grid).clone();
  const Eigen::Array3Xd colours =
      Eigen::Array<uint8_t, 3, Eigen::Dynamic>::Map(cells.data, 3, grid.area()).cast<double>();
  return (colours.colwise() - colours.rowwise().mean()).square().rowwise().mean().sqrt();
}

}  // namespace whimbrel
