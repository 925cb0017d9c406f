#pragma once

#include <opencv2/core/mat.hpp>

#include "whimbrel/core/random.h"

namespace whimbrel {

// What a small stereo depth camera makes of the true depth, at half its resolution; see Frame::depth_m.
// Its error grows with the square of the depth. It fails at the edges of things, in patches and very near.
cv::Mat sense_depth(const cv::Mat& true_depth_m, Random random);

}  // namespace whimbrel
