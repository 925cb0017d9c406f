#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

namespace whimbrel {

// An 8-bit RGB or grey image as a `data:` URI, shrunk if it is larger than a page needs. Empty for no image.
std::string data_uri(const cv::Mat& rgb);

}  // namespace whimbrel
