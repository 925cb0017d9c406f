// OpenCV's area resize is scalar for most factors, and would take longer than the network does.

#include <algorithm>
#include <cstdint>
#include <opencv2/core.hpp>
#include <opencv2/core/hal/intrin.hpp>

#include "whimbrel/core/image.h"

namespace whimbrel {
namespace {

constexpr int kUnit = 256;  // The sum of an output's weights, so that a weighted sum of bytes fits 16 bits.

// The inputs that each output covers along one axis, and how much of it each one is.
struct Coverage {
  Coverage(int inputs, int outputs) {
    for (int64_t output = 0; output < outputs; ++output) {
      first_tap.push_back(static_cast<int>(taps.size()));
      int64_t given = 0;
      for (int64_t input = output * inputs / outputs; given < kUnit; ++input) {
        const int64_t covered = std::min<int64_t>((input + 1) * outputs - output * inputs, inputs);
        const int64_t due = (covered * kUnit + inputs / 2) / inputs;
        taps.push_back({static_cast<int>(input), static_cast<uint16_t>(due - given)});
        given = due;
      }
    }
    first_tap.push_back(static_cast<int>(taps.size()));
  }

  struct Tap {
    int input;
    uint16_t weight;
  };
  std::vector<Tap> taps;
  std::vector<int> first_tap;
};

void add_row(const uint8_t* __restrict row, uint16_t weight, int length, uint16_t* __restrict sums) {
  const cv::v_uint16x8 weights = cv::v_setall_u16(weight);
  int i = 0;
  for (; i + 8 <= length; i += 8) {
    cv::v_store(sums + i,
                cv::v_add_wrap(cv::v_load(sums + i), cv::v_mul_wrap(cv::v_load_expand(row + i), weights)));
  }
  for (; i < length; ++i) sums[i] += row[i] * weight;
}

}  // namespace

cv::Mat resize_area(const cv::Mat& image, cv::Size size) {
  CV_Assert(image.depth() == CV_8U && image.channels() <= 4 && !image.empty());
  if (image.size() == size) return image;
  const Coverage rows(image.rows, size.height);
  const Coverage columns(image.cols, size.width);
  const int channels = image.channels();
  const int length = image.cols * channels;
  // A pixel's channels are the first lanes of a vector; the other lanes spill into the padding.
  std::vector<uint16_t> sums(length + 8);
  std::vector<uint8_t> line(size.width * channels + 8);
  cv::Mat resized(size, image.type());
  for (int y = 0; y < size.height; ++y) {
    std::ranges::fill(sums, 0);
    for (int tap = rows.first_tap[y]; tap < rows.first_tap[y + 1]; ++tap) {
      add_row(image.ptr(rows.taps[tap].input), rows.taps[tap].weight, length, sums.data());
    }
    for (int x = 0; x < size.width; ++x) {
      cv::v_uint16x8 pixel = cv::v_setzero_u16();
      for (int tap = columns.first_tap[x]; tap < columns.first_tap[x + 1]; ++tap) {
        const auto [input, weight] = columns.taps[tap];
        const auto share = static_cast<uint16_t>(std::min(weight * kUnit, UINT16_MAX));
        pixel = cv::v_add(pixel, cv::v_mul_hi(cv::v_load(&sums[input * channels]), cv::v_setall_u16(share)));
      }
      cv::v_rshr_pack_store<8>(&line[x * channels], pixel);
    }
    std::copy_n(line.data(), size.width * channels, resized.ptr(y));
  }
  return resized;
}

}  // namespace whimbrel
