// Turns linear light into grey levels, on SIMD lanes.

#include <cstring>

#include "whimbrel/sim/camera_tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/sim/camera_develop.cc"
#include <hwy/foreach_target.h>

#include "whimbrel/sim/camera_texels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {
namespace {

// It follows the sRGB curve to within a few grey levels.
HWY_INLINE Floats to_srgb(Floats linear) {
  const Floats root = hn::Sqrt(linear);
  return root * hn::NegMulAdd(root, all(0.16), all(1.16));
}

// Nearly normal, with unit variance: the sum of the four bytes of a hash.
HWY_INLINE Floats noise_at(Words counter) {
  for (const uint32_t odd : {0x9e3779b1U, 0x85ebca77U, 0xc2b2ae3dU}) {
    counter = hn::Xor(counter, hn::ShiftRight<15>(counter)) * word(odd);
  }
  counter = hn::Xor(counter, hn::ShiftRight<16>(counter));
  return (byte_of(counter, 0) + byte_of(counter, 1) + byte_of(counter, 2) + byte_of(counter, 3) - all(2)) *
         all(1.725);
}

HWY_INLINE auto grey_level(Floats linear, float noise, Words counter) {
  // A soft shoulder from 0.8 up reaches white at 1.2.
  const Floats over = hn::Clamp(linear - all(0.8), all(0), all(0.4));
  const Floats toned = hn::Clamp(linear, all(0), all(0.8)) + over - over * over * all(1.25);
  Floats level = to_srgb(toned) * all(255);
  if (noise > 0) level = hn::MulAdd(noise_at(counter), all(noise), level);
  return hn::DemoteTo(hn::Rebind<uint8_t, decltype(kFloats)>(), hn::NearestInt(level));
}

void develop_on_lanes(const Planes& planes, const Development& development, cv::Range rows, cv::Mat& rgb) {
  const double loss = 4 * development.vignette / (rgb.cols * rgb.cols + rgb.rows * rgb.rows);
  std::array<uint8_t, 48> packed{};
  for (int row = rows.start; row < rows.end; ++row) {
    const Floats y = all(row + 0.5 - 0.5 * rgb.rows);
    for (int column = 0; column < rgb.cols; column += kLanes) {
      const Floats x = hn::Iota(kFloats, 0) + all(column + 0.5 - 0.5 * rgb.cols);
      const Floats gain = all(development.gain) * hn::NegMulAdd(x * x + y * y, all(loss), all(1));
      const auto channel = [&](int index) HWY_ATTR __attribute__((always_inline)) {
        const uint32_t counter = development.noise_seed + (index * rgb.rows + row) * rgb.cols + column;
        return grey_level(load(planes[index].ptr<float>(row) + column) * gain, development.noise,
                          hn::Iota(kWords, counter));
      };
      const bool whole = column + kLanes <= rgb.cols;
      uint8_t* pixels = rgb.ptr(row, column);
      hn::StoreInterleaved3(channel(0), channel(1), channel(2), hn::Rebind<uint8_t, decltype(kFloats)>(),
                            whole ? pixels : packed.data());
      if (!whole) std::memcpy(pixels, packed.data(), 3 * static_cast<size_t>(rgb.cols - column));
    }
  }
}

}  // namespace
}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whimbrel {

HWY_EXPORT(develop_on_lanes);

void develop_rows(const Planes& planes, const Development& development, cv::Range rows, cv::Mat& rgb) {
  HWY_DYNAMIC_DISPATCH(develop_on_lanes)(planes, development, rows, rgb);
}

}  // namespace whimbrel
#endif
