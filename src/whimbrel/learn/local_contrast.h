#pragma once

// In a photo, broad shading is far stronger than texture, and a first layer is slow to learn to look past it.
// The `local_contrast` layer evens the two out. In each block of pixels,
//   out = kMeanGain * mean + kDetailGain * (in - mean) * (variance + kVarianceFloor) ^ kPower
// with a mean for each channel and one variance for all. A power above -0.5 keeps faint detail fainter.

#include <span>

namespace whimbrel::local_contrast {

inline constexpr int kBlock = 4;
inline constexpr int kChannels = 3;
inline constexpr float kMeanGain = 0.5F;
inline constexpr float kDetailGain = 1.4F;
inline constexpr float kVarianceFloor = 0.0025F;
inline constexpr float kPower = -0.4F;

// In place, on whole images laid out as [row][column][channel].
void apply(std::span<float> images, int width);

}  // namespace whimbrel::local_contrast
