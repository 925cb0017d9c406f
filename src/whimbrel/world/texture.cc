#include "whimbrel/world/texture.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

constexpr int kLargestSideLog2 = 11;

}  // namespace

Texture::Texture(const cv::Mat& image)
    : side_log2_(std::min(kLargestSideLog2,
                          static_cast<int>(std::lround(std::log2(std::max(image.cols, image.rows)))))) {
  cv::Mat larger = image;
  if (image.channels() == 3) cv::cvtColor(image, larger, cv::COLOR_RGB2RGBA);
  texels_.resize(((size_t{4} << (2 * side_log2_)) - 1) / 3);
  uint32_t start = 0;
  for (int side = 1 << side_log2_; side > 0; side /= 2) {
    cv::Mat level(side, side, CV_8UC4, texels_.data() + start);
    cv::resize(larger, level, level.size(), 0, 0, larger.cols < side ? cv::INTER_LINEAR : cv::INTER_AREA);
    level_starts_.push_back(start);
    start += side * side;
    // Weighted by alpha, so that the colour hidden behind a cut-out does not tint its smaller levels.
    if (image.channels() == 4 && side < (1 << side_log2_)) {
      cv::Mat weighted;
      cv::cvtColor(larger, weighted, cv::COLOR_RGBA2mRGBA);
      cv::resize(weighted, weighted, level.size(), 0, 0, cv::INTER_AREA);
      cv::cvtColor(weighted, weighted, cv::COLOR_mRGBA2RGBA);
      cv::Mat alpha;
      cv::extractChannel(weighted, alpha, 3);
      weighted.copyTo(level, alpha);
    }
    larger = level;
  }
}

std::shared_ptr<const Texture> Texture::load(const fs::path& path) {
  cv::Mat image = cv::imread(path.string(), cv::IMREAD_UNCHANGED);
  if (image.empty()) throw InputError("{} is not an image that can be read", path.string());
  if (image.channels() == 4) {
    image.convertTo(image, CV_8U, image.depth() == CV_16U ? 1.0 / 257 : 1);
    cv::cvtColor(image, image, cv::COLOR_BGRA2RGBA);
  } else {
    image = cv::imread(path.string(), cv::IMREAD_COLOR_RGB);
  }
  return std::make_shared<Texture>(image);
}

cv::Mat Texture::image() const {
  return {1 << side_log2_, 1 << side_log2_, CV_8UC4, const_cast<uint32_t*>(texels_.data())};
}

}  // namespace whimbrel
