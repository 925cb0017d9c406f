#pragma once

#include <opencv2/core/types.hpp>

#include "whimbrel/learn/network.h"

namespace whimbrel {

// The network of a classifier's or a detector's recipe. Also checks the `camera` section, and that a batch is
// within the limit.
Network parse_image_network(const Config& recipe, cv::Size input, int output_count);

}  // namespace whimbrel
