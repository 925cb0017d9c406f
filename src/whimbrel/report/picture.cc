#include "whimbrel/report/picture.h"

#include <algorithm>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace whimbrel {
namespace {

std::string base64(const std::vector<uint8_t>& bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    uint32_t group = 0;
    for (size_t i = 0; i < count; ++i) group |= bytes[at + i] << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= count ? kDigits[(group >> (18 - 6 * i)) & 63] : '=';
  }
  return text;
}

}  // namespace

std::string data_uri(const cv::Mat& rgb) {
  if (rgb.empty()) return "";
  constexpr double kLongestSidePx = 800;
  const double scale = std::min(1.0, kLongestSidePx / std::max(rgb.cols, rgb.rows));
  cv::Mat image;
  cv::resize(rgb, image, {cvCeil(rgb.cols * scale), cvCeil(rgb.rows * scale)}, 0, 0, cv::INTER_AREA);
  if (image.channels() == 3) cv::cvtColor(image, image, cv::COLOR_RGB2BGR);
  // A small picture is shown enlarged, and so would JPEG's blocks be.
  const std::string format = image.total() <= 128UL * 128 ? "png" : "jpeg";
  std::vector<uint8_t> bytes;
  cv::imencode("." + format, image, bytes);
  return "data:image/" + format + ";base64," + base64(bytes);
}

}  // namespace whimbrel
