#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>

namespace whimbrel {

// `decode_image` for an image that is no file of its own. Errors call it `name`.
cv::Mat decode_image_bytes(std::string_view bytes, const std::string& name, int opencv_flags);

}  // namespace whimbrel
