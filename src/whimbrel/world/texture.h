#pragma once

#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "whimbrel/core/files.h"

namespace whimbrel {

// A repeating 8-bit sRGB image with alpha, and its mip levels. (0, 0) is its top left and (1, 1) its bottom
// right.
class Texture {
 public:
  // Takes CV_8UC3 (RGB) or CV_8UC4 (RGBA) of any size, and stores it as a square whose side is a power of
  // two.
  explicit Texture(const cv::Mat& image);

  // Throws InputError if the file is not a readable image.
  static std::shared_ptr<const Texture> load(const fs::path& path);

  int side_log2() const { return side_log2_; }

  // The full-size level as RGBA. It shares the texture's memory.
  cv::Mat image() const;

  // Bilinear, from the given mip level. Red is the low byte and alpha the high one.
  uint32_t sample(float u, float v, int level) const {
    const int shift = side_log2_ - level;
    const uint32_t mask = (1U << shift) - 1;
    const auto scale = static_cast<float>(256 << shift);
    const auto x = static_cast<uint32_t>(static_cast<int64_t>(u * scale) - 128);
    const auto y = static_cast<uint32_t>(static_cast<int64_t>(v * scale) - 128);
    const uint32_t* texels = texels_.data() + level_starts_[level];
    const uint32_t* upper = texels + (((y >> 8) & mask) << shift);
    const uint32_t* lower = texels + ((((y >> 8) + 1) & mask) << shift);
    const uint32_t left = (x >> 8) & mask;
    const uint32_t right = (left + 1) & mask;
    const uint64_t mixed = blend(blend(spread(upper[left]), spread(upper[right]), x & 255),
                                 blend(spread(lower[left]), spread(lower[right]), x & 255), y & 255);
    return static_cast<uint32_t>(mixed | (mixed >> 24));
  }

  // Whether a cut-out material is there at this point.
  bool covers(float u, float v) const {
    const uint32_t mask = (1U << side_log2_) - 1;
    const auto scale = static_cast<float>(256 << side_log2_);
    const uint32_t x = static_cast<uint32_t>(static_cast<int64_t>(u * scale) >> 8) & mask;
    const uint32_t y = static_cast<uint32_t>(static_cast<int64_t>(v * scale) >> 8) & mask;
    return (texels_[(y << side_log2_) + x] >> 31) != 0;
  }

 private:
  // Each channel gets 16 bits of one word, so that one multiplication blends all four.
  static constexpr uint64_t kChannels = 0x00ff00ff00ff00ff;
  static uint64_t spread(uint64_t texel) { return (texel | (texel << 24)) & kChannels; }
  static uint64_t blend(uint64_t a, uint64_t b, uint64_t share) {
    return ((a * (256 - share) + b * share) >> 8) & kChannels;
  }

  int side_log2_;
  std::vector<uint32_t> texels_;
  std::vector<uint32_t> level_starts_;
};

}  // namespace whimbrel
