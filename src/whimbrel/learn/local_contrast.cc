#include "whimbrel/learn/local_contrast.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace whimbrel::local_contrast {
namespace {

constexpr int kRun = kBlock * kChannels;  // A block's values in one row.
constexpr float kPixels = kBlock * kBlock;

void apply_to_block(float* block, size_t row_length) {
  std::array<float, kRun> sums{};
  std::array<float, kRun> squares{};
  for (int row = 0; row < kBlock; ++row) {
    for (int i = 0; i < kRun; ++i) {
      const float value = block[row * row_length + i];
      sums[i] += value;
      squares[i] += value * value;
    }
  }
  std::array<float, kChannels> means{};
  float variance = 0;
  for (int channel = 0; channel < kChannels; ++channel) {
    float square = 0;
    for (int i = channel; i < kRun; i += kChannels) {
      means[channel] += sums[i];
      square += squares[i];
    }
    means[channel] /= kPixels;
    variance += square / kPixels - means[channel] * means[channel];
  }
  const float gain = kDetailGain * std::pow(std::max(0.F, variance) / kChannels + kVarianceFloor, kPower);
  std::array<float, kRun> offsets{};
  for (int i = 0; i < kRun; ++i) offsets[i] = (kMeanGain - gain) * means[i % kChannels];
  for (int row = 0; row < kBlock; ++row) {
    float* values = block + row * row_length;
    for (int i = 0; i < kRun; ++i) values[i] = gain * values[i] + offsets[i];
  }
}

}  // namespace

void apply(std::span<float> images, int width) {
  const size_t row_length = width * kChannels;
  for (size_t band = 0; band < images.size(); band += kBlock * row_length) {
    for (size_t start = 0; start < row_length; start += kRun)
      apply_to_block(&images[band + start], row_length);
  }
}

}  // namespace whimbrel::local_contrast
