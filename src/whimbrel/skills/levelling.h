#pragma once

// The network is shown each frame as a level camera on the same heading would have taken it. The horizon is
// then always the middle row, which is what tells plain ground from the top of a plain wall.

#include <opencv2/core/mat.hpp>

#include "whimbrel/core/pinhole.h"

namespace whimbrel {

// The rotation of a camera C in the level camera L.
Quat tilt_from_level(const Quat& q_WC);

// What the real camera did not see is filled with the frame's mean colour.
cv::Mat level_image(const cv::Mat& rgb, double horizontal_fov_rad, const Quat& q_LC);

// For each cell of a grid over the level image, whether the real camera saw its middle.
cv::Mat_<uint8_t> cells_in_view(const Pinhole& lens, const Quat& q_LC, cv::Size grid);

}  // namespace whimbrel
