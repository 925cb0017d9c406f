// Lights a tile and develops the picture, on SIMD lanes.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "whimbrel/sim/camera_tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/sim/camera_light.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> kFloats;
constexpr hn::RebindToUnsigned<decltype(kFloats)> kWords;
using Floats = hn::Vec<decltype(kFloats)>;
using Words = hn::Vec<decltype(kWords)>;

HWY_INLINE Floats all(double value) { return hn::Set(kFloats, static_cast<float>(value)); }
HWY_INLINE Floats saturate(Floats value) { return hn::Clamp(value, all(0), all(1)); }
HWY_INLINE Floats mix(Floats from, Floats to, Floats share) { return hn::MulAdd(to - from, share, from); }

// A direction or a colour.
struct Triple {
  Floats x, y, z;
};

HWY_INLINE Triple operator+(const Triple& a, const Triple& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE Triple operator*(const Triple& a, const Triple& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
HWY_INLINE Triple operator*(const Triple& a, Floats b) { return {a.x * b, a.y * b, a.z * b}; }
HWY_INLINE Floats dot(const Triple& a, const Triple& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HWY_INLINE Triple mix(const Triple& from, const Triple& to, Floats share) {
  return {mix(from.x, to.x, share), mix(from.y, to.y, share), mix(from.z, to.z, share)};
}

template <class Vector>
HWY_INLINE Triple triple(const Vector& value) {
  return {all(value[0]), all(value[1]), all(value[2])};
}

HWY_INLINE Triple load(const std::array<Tile::Floats, 3>& planes, size_t at) {
  return {hn::Load(kFloats, &planes[0][at]), hn::Load(kFloats, &planes[1][at]),
          hn::Load(kFloats, &planes[2][at])};
}

HWY_INLINE Floats byte_of(Words words, int index) {
  const Words byte = hn::And(hn::ShiftRightSame(words, 8 * index), hn::Set(kWords, 255));
  return hn::ConvertTo(kFloats, hn::BitCast(hn::RebindToSigned<decltype(kFloats)>(), byte)) * all(1.0 / 255);
}

HWY_INLINE Triple rgb_of(Words texel) { return {byte_of(texel, 0), byte_of(texel, 1), byte_of(texel, 2)}; }

// These two follow the sRGB curve to within a few grey levels.
HWY_INLINE Triple to_linear(const Triple& srgb) {
  return srgb * srgb * (srgb * all(0.3) + Triple{all(0.7), all(0.7), all(0.7)});
}
HWY_INLINE Floats to_srgb(Floats linear) {
  const Floats root = hn::Sqrt(linear);
  return root * hn::NegMulAdd(root, all(0.16), all(1.16));
}

HWY_INLINE Floats lobe(Floats cosine, double width) {
  return all(width) / (all(1 + width) - hn::Min(cosine, all(1)));
}

HWY_INLINE Triple gradient(const Light& light, Floats up) {
  const Floats low = all(1) - saturate(up);
  return mix(triple(light.zenith), triple(light.horizon), low * low * low);
}

HWY_INLINE Triple sky(const Light& light, const Triple& view, Words texel) {
  Triple colour = to_linear(rgb_of(texel));
  if (light.panorama) {
    colour = colour * triple(light.panorama_tint);
  } else {
    const Floats halo = lobe(dot(view, triple(light.towards_sun)), 6e-4);
    const Triple clear =
        gradient(light, view.z) + triple(light.sun) * (halo * hn::MulAdd(halo, all(12), all(4)));
    colour = mix(clear, colour * triple(light.cloud_tint), byte_of(texel, 3) * saturate(view.z * all(9)));
  }
  // The haze is a layer, so a line of sight crosses more of it the lower it runs.
  const Floats haze = all(90 / light.visibility_m);
  return mix(colour, triple(light.horizon), haze / (haze + hn::Max(view.z, all(0))));
}

HWY_INLINE Triple lamplight(const Shot& shot, const Triple& point, const Triple& normal) {
  Triple sum{all(0), all(0), all(0)};
  for (const Lamp& lamp : shot.lamps) {
    const Triple to_lamp = triple(lamp.position_W) + point * all(-1);
    const Floats inverse = hn::ApproximateReciprocalSqrt(dot(to_lamp, to_lamp) + all(0.25));
    Floats share = hn::Max(dot(to_lamp, normal) * inverse, all(0)) * inverse * inverse;
    if (lamp.cone_half_angle_rad < kPi) {
      const double edge = std::cos(lamp.cone_half_angle_rad);
      const Floats inside = hn::Neg(dot(to_lamp, triple(lamp.direction_W))) * inverse - all(edge);
      share = share * saturate(inside * all(3 / (1.001 - edge)));
    }
    sum = sum + triple(lamp.intensity) * share;
  }
  return sum;
}

HWY_INLINE Triple surface(const Shot& shot, const Tile& tile, size_t at, const Triple& view,
                          Floats distance) {
  const Light& light = shot.light;
  const Triple normal = load(tile.normal_W, at);
  const Words texel = hn::Load(kWords, &tile.texel[at]);
  const Triple albedo = load(tile.colour, at) * to_linear(rgb_of(texel)) *
                        rgb_of(hn::Load(kWords, &tile.stain[at])) * all(255.0 / 128);
  const Floats sunlit = hn::Load(kFloats, &tile.sunlit[at]);
  const Triple towards_sun = triple(light.towards_sun);
  const Triple incident = mix(triple(light.ambient_from_ground), triple(light.ambient_from_sky),
                              hn::MulAdd(normal.z, all(0.5), all(0.5))) +
                          triple(light.sun) * (sunlit * hn::Max(dot(normal, towards_sun), all(0))) +
                          lamplight(shot, triple(shot.eye_W) + view * distance, normal);

  const Floats glass = all(1) - byte_of(texel, 3);
  const Floats facing = hn::Neg(dot(view, normal));
  const Floats grazing = all(1) - saturate(facing);
  const Triple bounce = view + normal * (facing + facing);
  const Floats glint = lobe(dot(bounce, towards_sun), 0.01);
  const Triple mirrored = mix(triple(light.ambient_from_ground) * all(0.5), gradient(light, bounce.z),
                              saturate(hn::MulAdd(bounce.z, all(6), all(0.8)))) +
                          triple(light.sun) * (sunlit * glint * glint * all(6));
  const Floats mirror = hn::Max(hn::Load(kFloats, &tile.gloss[at]), glass * all(0.45)) *
                        hn::MulAdd(grazing * grazing * grazing, all(0.55), all(0.45));
  const Triple colour =
      mix(albedo * incident, mirrored, mirror) + load(tile.glow, at) * (glass * all(light.glow));

  // (1 + x / 8)^-8 stands in for exp(-x); x is 3.63 where 5% is left.
  Floats clear = all(1) / hn::MulAdd(distance, all(3.63 / 8 / light.visibility_m), all(1));
  for (int i = 0; i < 3; ++i) clear = clear * clear;
  return mix(triple(light.horizon), colour, clear);
}

void light_lanes(const Shot& shot, Tile& tile) {
  for (size_t at = 0; at < Tile::kPixels; at += hn::Lanes(kFloats)) {
    const Triple ray = load(tile.ray_W, at);
    const Floats length = hn::Sqrt(dot(ray, ray));
    const Triple view = ray * (all(1) / length);
    const Floats depth = hn::Load(kFloats, &tile.depth_m[at]);
    const auto is_sky = hn::IsInf(depth);
    Triple colour{all(0), all(0), all(0)};
    if (!hn::AllTrue(kFloats, is_sky)) colour = surface(shot, tile, at, view, depth * length);
    if (!hn::AllFalse(kFloats, is_sky)) {
      const Triple above = sky(shot.light, view, hn::Load(kWords, &tile.texel[at]));
      colour = {hn::IfThenElse(is_sky, above.x, colour.x), hn::IfThenElse(is_sky, above.y, colour.y),
                hn::IfThenElse(is_sky, above.z, colour.z)};
    }
    for (const Shot::Veil& veil : shot.veils) {
      colour = colour + triple(veil.peak) * lobe(dot(view, triple(veil.towards_W)), veil.width);
    }
    hn::Store(colour.x, kFloats, &tile.colour[0][at]);
    hn::Store(colour.y, kFloats, &tile.colour[1][at]);
    hn::Store(colour.z, kFloats, &tile.colour[2][at]);
  }
}

// Nearly normal, with unit variance: the sum of the four bytes of a hash.
HWY_INLINE Floats noise_at(Words counter) {
  for (const uint32_t odd : {0x9e3779b1U, 0x85ebca77U, 0xc2b2ae3dU}) {
    counter = hn::Xor(counter, hn::ShiftRight<15>(counter)) * hn::Set(kWords, odd);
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

void develop_lanes(const std::array<cv::Mat, 3>& planes, const Development& development, int first_row,
                   int end_row, cv::Mat& rgb) {
  const int lanes = static_cast<int>(hn::Lanes(kFloats));
  const double loss = 4 * development.vignette / (rgb.cols * rgb.cols + rgb.rows * rgb.rows);
  std::array<uint8_t, 48> packed{};
  for (int row = first_row; row < end_row; ++row) {
    const Floats y = all(row + 0.5 - 0.5 * rgb.rows);
    for (int column = 0; column < rgb.cols; column += lanes) {
      const Floats x = hn::Iota(kFloats, 0) + all(column + 0.5 - 0.5 * rgb.cols);
      const Floats gain = all(development.gain) * hn::NegMulAdd(x * x + y * y, all(loss), all(1));
      const auto channel = [&](int index) HWY_ATTR {
        const uint32_t counter = development.noise_seed + (index * rgb.rows + row) * rgb.cols + column;
        return grey_level(hn::LoadU(kFloats, planes[index].ptr<float>(row) + column) * gain,
                          development.noise, hn::Iota(kWords, counter));
      };
      const bool whole = column + lanes <= rgb.cols;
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

HWY_EXPORT(light_lanes);
HWY_EXPORT(develop_lanes);

void light_tile(const Shot& shot, Tile& tile) { HWY_DYNAMIC_DISPATCH(light_lanes)(shot, tile); }

void develop_rows(const std::array<cv::Mat, 3>& planes, const Development& development, int first_row,
                  int end_row, cv::Mat& rgb) {
  HWY_DYNAMIC_DISPATCH(develop_lanes)(planes, development, first_row, end_row, rgb);
}

}  // namespace whimbrel
#endif
