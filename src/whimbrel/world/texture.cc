#include "whimbrel/world/texture.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "whimbrel/world/without_ipp.h"

namespace whimbrel {
namespace {

constexpr int kLargestSideLog2 = 11;

// Each channel gets 16 bits of one word, so that one multiplication blends all four.
constexpr uint64_t kChannels = 0x00ff00ff00ff00ff;
uint64_t spread(uint64_t texel) { return (texel | (texel << 24)) & kChannels; }
uint64_t blend(uint64_t a, uint64_t b, uint64_t share) {
  return ((a * (256 - share) + b * share) >> 8) & kChannels;
}

// In 256ths of a texel.
uint32_t fixed_point(float coordinate, int side_log2) {
  return static_cast<uint32_t>(static_cast<int64_t>(coordinate * static_cast<float>(256 << side_log2)));
}

uint32_t texel_of(uint32_t fixed, int side_log2) { return (fixed >> 8) & ((1U << side_log2) - 1); }

// Weighted by alpha, so that the colour hidden behind a cut-out does not tint its smaller levels.
void weigh_by_alpha(const cv::Mat& larger, cv::Mat& level) {
  cv::Mat weighted;
  cv::cvtColor(larger, weighted, cv::COLOR_RGBA2mRGBA);
  cv::resize(weighted, weighted, level.size(), 0, 0, cv::INTER_AREA);
  cv::cvtColor(weighted, weighted, cv::COLOR_mRGBA2RGBA);
  cv::Mat alpha;
  cv::extractChannel(weighted, alpha, 3);
  weighted.copyTo(level, alpha);
}

}  // namespace

Texture::Texture(const cv::Mat& image)
    : side_log2_(std::min(kLargestSideLog2,
                          static_cast<int>(std::lround(std::log2(std::max(image.cols, image.rows)))))),
      texels_(level_start(side_log2_ + 1)),
      coverage_(((size_t{1} << 2 * side_log2_) + 31) / 32) {
  const WithoutIpp quicker;
  cv::Mat larger = image;
  if (image.channels() == 3) cv::cvtColor(image, larger, cv::COLOR_RGB2RGBA);
  uint32_t all_bits = ~0U;
  for (int side_log2 = side_log2_; side_log2 >= 0; --side_log2) {
    const int side = 1 << side_log2;
    const cv::Mat whole = level_with_border(side_log2);
    cv::Mat level = whole({0, 0, side, side});
    cv::resize(larger, level, level.size(), 0, 0, larger.cols < side ? cv::INTER_LINEAR : cv::INTER_AREA);
    if (all_bits >> 24 != 255) weigh_by_alpha(larger, level);
    for (int y = 0; y < side && side_log2 == side_log2_; ++y) {
      const auto* row = level.ptr<uint32_t>(y);
      for (int first = 0; first < side; first += 32) {
        uint32_t word = 0;
        for (int x = std::min(first + 32, side) - 1; x >= first; --x) {
          word = word << 1 | row[x] >> 31;
          all_bits &= row[x];
        }
        coverage_[(y * side + first) / 32] |= word << (y * side + first) % 32;
      }
    }
    whole.col(0).copyTo(whole.col(side));
    whole.row(0).copyTo(whole.row(side));
    larger = level;
  }
}

cv::Mat Texture::level_with_border(int side_log2) const {
  const int side = (1 << side_log2) + 1;
  return {side, side, CV_8UC4, const_cast<uint32_t*>(&texels_[level_start(side_log2)])};
}

cv::Mat Texture::image() const {
  return level_with_border(side_log2_)({0, 0, 1 << side_log2_, 1 << side_log2_});
}

uint32_t Texture::sample(float u, float v, int level) const {
  const int side_log2 = side_log2_ - level;
  const uint32_t x = fixed_point(u, side_log2) - 128;
  const uint32_t y = fixed_point(v, side_log2) - 128;
  const size_t stride = (1U << side_log2) + 1;
  const uint32_t* upper =
      &texels_[level_start(side_log2) + texel_of(y, side_log2) * stride + texel_of(x, side_log2)];
  const uint32_t* lower = upper + stride;
  const uint64_t mixed = blend(blend(spread(upper[0]), spread(upper[1]), x & 255),
                               blend(spread(lower[0]), spread(lower[1]), x & 255), y & 255);
  return static_cast<uint32_t>(mixed | (mixed >> 24));
}

bool Texture::covers(float u, float v) const {
  const uint32_t bit = (texel_of(fixed_point(v, side_log2_), side_log2_) << side_log2_) +
                       texel_of(fixed_point(u, side_log2_), side_log2_);
  return (coverage_[bit / 32] >> bit % 32 & 1) != 0;
}

}  // namespace whimbrel
