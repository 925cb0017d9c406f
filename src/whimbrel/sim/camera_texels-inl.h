// Texture::sample and Texture::covers on SIMD lanes. Highway includes this once for each target.

#if defined(WHIMBREL_SIM_CAMERA_TEXELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WHIMBREL_SIM_CAMERA_TEXELS_INL_H
#undef WHIMBREL_SIM_CAMERA_TEXELS_INL_H
#else
#define WHIMBREL_SIM_CAMERA_TEXELS_INL_H
#endif

#include "whimbrel/sim/camera_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {

HWY_INLINE Words word(uint32_t value) { return hn::Set(kWords, value); }

HWY_INLINE Floats byte_of(Words words, int index) {
  const Words byte = hn::And(hn::ShiftRightSame(words, 8 * index), word(255));
  return hn::ConvertTo(kFloats, hn::BitCast(kInts, byte)) * all(1.0 / 255);
}

HWY_INLINE Triple rgb_of(Words texel) { return {byte_of(texel, 0), byte_of(texel, 1), byte_of(texel, 2)}; }

// It follows the sRGB curve to within a few grey levels.
HWY_INLINE Triple to_linear(const Triple& srgb) {
  return srgb * srgb * (srgb * all(0.3) + Triple{all(0.7), all(0.7), all(0.7)});
}

// Each byte goes from `a` to `b` as `share` goes from 0 to 256.
HWY_INLINE Words blend(Words a, Words b, Words share) {
  constexpr hn::Repartition<uint16_t, decltype(kWords)> kHalves;
  const auto of_b = hn::BitCast(kHalves, hn::Or(share, hn::ShiftLeft<16>(share)));
  const auto of_a = hn::Set(kHalves, 256) - of_b;
  const auto pairs_a = hn::BitCast(kHalves, a);
  const auto pairs_b = hn::BitCast(kHalves, b);
  const auto low_byte = hn::Set(kHalves, 255);
  const auto low = hn::And(pairs_a, low_byte) * of_a + hn::And(pairs_b, low_byte) * of_b;
  const auto high = hn::ShiftRight<8>(pairs_a) * of_a + hn::ShiftRight<8>(pairs_b) * of_b;
  return hn::BitCast(kWords, hn::Or(hn::ShiftRight<8>(low), hn::AndNot(low_byte, high)));
}

// The fraction of a coordinate, times `scale`. Anything at all may come of one that is not finite.
HWY_INLINE Words wrapped(Floats coordinate, Floats scale) {
  return hn::BitCast(kWords, hn::ConvertInRangeTo(kInts, (coordinate - hn::Floor(coordinate)) * scale));
}

HWY_INLINE Words blend_pairs(const uint32_t* pairs, Words share) {
  const Words first = hn::Load(kWords, pairs);
  const Words second = hn::Load(kWords, pairs + kLanes);
  return blend(hn::ConcatEven(kWords, second, first), hn::ConcatOdd(kWords, second, first), share);
}

// Each texel comes with the one on its right. Plain loads beat a gather, since their cache misses overlap.
HWY_INLINE Words bilinear(const Texture& texture, Words upper, Words lower, Words across, Words down) {
  alignas(64) std::array<uint32_t, 2 * kLanes> indices;
  alignas(64) std::array<uint32_t, 4 * kLanes> pairs;
  hn::Store(upper, kWords, indices.data());
  hn::Store(lower, kWords, &indices[kLanes]);
  const uint32_t* texels = texture.texels();
  HWY_UNROLL(32)
  for (int i = 0; i < 2 * kLanes; ++i) hwy::CopyBytes<8>(texels + indices[i], &pairs[2 * i]);
  return blend(blend_pairs(pairs.data(), across), blend_pairs(&pairs[2 * kLanes], across), down);
}

// Bilinear, from the nearest mip level. `area` is the share of the texture that one pixel covers.
HWY_INLINE Words sample(const Texture& texture, Floats u, Floats v, Floats area, Mask wanted) {
  const Ints exponent = hn::ShiftRight<23>(hn::BitCast(kInts, hn::Abs(area))) - hn::Set(kInts, 126);
  const Ints level =
      hn::Clamp(hn::Neg(hn::ShiftRight<1>(exponent)), hn::Zero(kInts), hn::Set(kInts, texture.side_log2()));
  const Words side_log2 = hn::BitCast(kWords, level);
  const Words side = word(1) << side_log2;
  const Floats scale = hn::ConvertTo(kFloats, hn::BitCast(kInts, hn::ShiftLeft<8>(side)));
  const Words x = wrapped(u, scale) - word(128);
  const Words y = wrapped(v, scale) - word(128);
  const Words row = hn::And(hn::ShiftRight<8>(y), side - word(1));
  const Words level_start =
      hn::And((side << side_log2) - word(1), word(0x55555555)) + side + side - word(2) + side_log2;
  const Words index =
      hn::IfThenElseZero(hn::RebindMask(kWords, wanted), level_start + (row << side_log2) + row +
                                                             hn::And(hn::ShiftRight<8>(x), side - word(1)));
  return bilinear(texture, index, index + side + word(1), hn::And(x, word(255)), hn::And(y, word(255)));
}

HWY_INLINE Mask covers(const Texture& texture, Floats u, Floats v, Mask wanted) {
  const int side = 1 << texture.side_log2();
  const Words bit = hn::ShiftLeftSame(hn::And(wrapped(v, all(side)), word(side - 1)), texture.side_log2()) +
                    hn::And(wrapped(u, all(side)), word(side - 1));
  const Words bits = hn::MaskedGatherIndex(hn::RebindMask(kWords, wanted), kWords, texture.coverage(),
                                           hn::BitCast(kInts, hn::ShiftRight<5>(bit)));
  return hn::RebindMask(kFloats, hn::TestBit(bits >> hn::And(bit, word(31)), word(1)));
}

}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
