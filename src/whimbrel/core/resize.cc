// OpenCV's area resize is scalar for most factors, and would take longer than the network does.

#include <algorithm>
#include <array>
#include <cstdint>
#include <opencv2/core.hpp>
#include <opencv2/core/hal/intrin.hpp>

#include "whimbrel/core/image.h"

namespace whimbrel {
namespace {

constexpr int kUnit = 256;  // The sum of an output's weights, so that a weighted sum of bytes fits 16 bits.

// A weight in each lane.
using Weight = std::array<uint16_t, 8>;

// The inputs that each output covers along one axis, and how much of it each one is. All outputs have the
// same number of taps, some perhaps of no weight.
struct Coverage {
  Coverage(int64_t inputs, int64_t outputs, int unit) {
    const auto end_of = [&](int64_t output) { return ((output + 1) * inputs + outputs - 1) / outputs; };
    for (int64_t output = 0; output < outputs; ++output)
      taps = std::max(taps, static_cast<int>(end_of(output) - output * inputs / outputs));
    first.reserve(outputs);
    weights.reserve(outputs * taps);
    for (int64_t output = 0; output < outputs; ++output) {
      first.push_back(static_cast<int>(std::min(output * inputs / outputs, inputs - taps)));
      int64_t given = 0;
      for (int64_t input = first.back(); input < first.back() + taps; ++input) {
        const int64_t covered = std::clamp<int64_t>((input + 1) * outputs - output * inputs, 0, inputs);
        const int64_t due = (covered * kUnit + inputs / 2) / inputs;
        weights.emplace_back().fill(std::min<int64_t>((due - given) * (unit / kUnit), UINT16_MAX));
        given = due;
      }
    }
  }

  int taps = 1;
  std::vector<int> first;
  std::vector<Weight> weights;
};

// Calls `loop` with the number of taps, as a constant if it is a usual one, so that their loop is unrolled.
template <int kTaps = 6, class Loop>
void with_taps(int taps, const Loop& loop) {
  if constexpr (kTaps == 0) {
    loop(taps);
  } else {
    taps == kTaps ? loop(std::integral_constant<int, kTaps>()) : with_taps<kTaps - 1>(taps, loop);
  }
}

void add_rows(const uint8_t* top, size_t step, const Weight* __restrict weights, auto taps, int length,
              uint16_t* __restrict sums) {
  int i = 0;
  for (; i + 16 <= length; i += 16) {
    cv::v_uint16x8 low = cv::v_setzero_u16();
    cv::v_uint16x8 high = low;
    for (int tap = 0; tap < taps; ++tap) {
      const cv::v_uint8x16 bytes = cv::v_load(top + tap * step + i);
      const cv::v_uint16x8 weight = cv::v_load(weights[tap].data());
      low = cv::v_add_wrap(low, cv::v_mul_wrap(cv::v_expand_low(bytes), weight));
      high = cv::v_add_wrap(high, cv::v_mul_wrap(cv::v_expand_high(bytes), weight));
    }
    cv::v_store(sums + i, low);
    cv::v_store(sums + i + 8, high);
  }
  for (; i < length; ++i) {
    sums[i] = 0;
    for (int tap = 0; tap < taps; ++tap) sums[i] += top[tap * step + i] * weights[tap][0];
  }
}

void add_columns(const uint16_t* sums, const Coverage& columns, auto taps, ptrdiff_t channels,
                 uint8_t* line) {
  const Weight* weight = columns.weights.data();
  for (const int first : columns.first) {
    cv::v_uint16x8 pixel = cv::v_setzero_u16();
    for (int tap = 0; tap < taps; ++tap, ++weight)
      pixel = cv::v_add(
          pixel, cv::v_mul_hi(cv::v_load(sums + (first + tap) * channels), cv::v_load(weight->data())));
    cv::v_rshr_pack_store<8>(line, pixel);
    line += channels;
  }
}

}  // namespace

cv::Mat resize_area(const cv::Mat& image, cv::Size size) {
  CV_Assert(image.depth() == CV_8U && image.channels() <= 4 && !image.empty());
  if (image.size() == size) return image;
  const Coverage rows(image.rows, size.height, kUnit);
  const Coverage columns(image.cols, size.width, kUnit * kUnit);
  const int channels = image.channels();
  const int length = image.cols * channels;
  // A pixel's channels are the first lanes of a vector; the other lanes spill into the padding.
  std::vector<uint16_t> sums(length + 8);
  std::vector<uint8_t> line(size.width * channels + 8);
  cv::Mat resized(size, image.type());
  for (int y = 0; y < size.height; ++y) {
    with_taps(rows.taps, [&](auto taps) {
      add_rows(image.ptr(rows.first[y]), image.step, &rows.weights[y * taps], taps, length, sums.data());
    });
    with_taps(columns.taps,
              [&](auto taps) { add_columns(sums.data(), columns, taps, channels, line.data()); });
    std::copy_n(line.data(), size.width * channels, resized.ptr(y));
  }
  return resized;
}

}  // namespace whimbrel
