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

  int side_log2() const { return side_log2_; }

  // The full-size level as RGBA. It shares the texture's memory.
  cv::Mat image() const;

  // Bilinear, from the given mip level. Red is the low byte and alpha the high one.
  uint32_t sample(float u, float v, int level) const;

  // Whether a cut-out material is there at this point.
  bool covers(float u, float v) const;

  // The levels lie from the smallest to the largest. Each repeats its first column and its first row at its
  // end, so that any texel's neighbours to the right and below follow it with no wrapping.
  const uint32_t* texels() const { return texels_.data(); }
  static constexpr uint32_t level_start(int side_log2) {
    return ((1U << 2 * side_log2) - 1) / 3 + (2U << side_log2) - 2 + side_log2;
  }

  // `covers` for each full-size texel, row by row, from the low bit of each word. It fits in a cache.
  const uint32_t* coverage() const { return coverage_.data(); }

 private:
  cv::Mat level_with_border(int side_log2) const;

  int side_log2_;
  std::vector<uint32_t> texels_;
  std::vector<uint32_t> coverage_;
};

}  // namespace whimbrel
