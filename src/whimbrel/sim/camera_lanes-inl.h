// Vectors, colours and texels with one pixel in each SIMD lane. Highway includes this once for each target.

#if defined(WHIMBREL_SIM_CAMERA_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WHIMBREL_SIM_CAMERA_LANES_INL_H
#undef WHIMBREL_SIM_CAMERA_LANES_INL_H
#else
#define WHIMBREL_SIM_CAMERA_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "whimbrel/sim/camera_tile.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr hn::RebindToUnsigned<decltype(kFloats)> kWords;
using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;
using Words = hn::Vec<decltype(kWords)>;
using Mask = hn::Mask<decltype(kFloats)>;
constexpr int kLanes = hn::MaxLanes(kFloats);
constexpr int kMiddle = Tile::kSide / 2;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

HWY_INLINE Floats all(double value) { return hn::Set(kFloats, static_cast<float>(value)); }
HWY_INLINE Floats load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void store(Floats value, float* to) { hn::StoreU(value, kFloats, to); }
HWY_INLINE uint32_t bits_of(Mask mask) { return hn::BitsFromMask(kFloats, mask); }
HWY_INLINE Floats saturate(Floats value) { return hn::Clamp(value, all(0), all(1)); }
HWY_INLINE Floats mix(Floats from, Floats to, Floats share) { return hn::MulAdd(to - from, share, from); }

// A point, a direction or a colour.
struct Triple {
  Floats x, y, z;
};

HWY_INLINE Triple operator+(const Triple& a, const Triple& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE Triple operator-(const Triple& a, const Triple& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HWY_INLINE Triple operator*(const Triple& a, const Triple& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
HWY_INLINE Triple operator*(const Triple& a, Floats b) { return {a.x * b, a.y * b, a.z * b}; }
HWY_INLINE Floats least(const Triple& a) { return hn::Min(hn::Min(a.x, a.y), a.z); }
HWY_INLINE Floats most(const Triple& a) { return hn::Max(hn::Max(a.x, a.y), a.z); }

// These two spell out what is fused, so that triangles that share an edge round it alike.
HWY_INLINE Floats dot(const Triple& a, const Triple& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, a.z * b.z));
}
HWY_INLINE Triple cross(const Triple& a, const Triple& b) {
  return {hn::MulSub(a.y, b.z, a.z * b.y), hn::MulSub(a.z, b.x, a.x * b.z), hn::MulSub(a.x, b.y, a.y * b.x)};
}

HWY_INLINE Triple mix(const Triple& from, const Triple& to, Floats share) {
  return {mix(from.x, to.x, share), mix(from.y, to.y, share), mix(from.z, to.z, share)};
}
HWY_INLINE Triple choose(Mask mask, const Triple& yes, const Triple& no) {
  return {hn::IfThenElse(mask, yes.x, no.x), hn::IfThenElse(mask, yes.y, no.y),
          hn::IfThenElse(mask, yes.z, no.z)};
}

template <class Vector>
HWY_INLINE Triple triple(const Vector& value) {
  return {all(value[0]), all(value[1]), all(value[2])};
}

template <class Matrix>
HWY_INLINE Triple times(const Matrix& m, const Triple& v) {
  return {dot({all(m(0, 0)), all(m(0, 1)), all(m(0, 2))}, v),
          dot({all(m(1, 0)), all(m(1, 1)), all(m(1, 2))}, v),
          dot({all(m(2, 0)), all(m(2, 1)), all(m(2, 2))}, v)};
}

using Triples = std::array<Sixteen<float>, 3>;
HWY_INLINE Triple load(const Triples& from, int at) {
  return {load(&from[0][at]), load(&from[1][at]), load(&from[2][at])};
}
HWY_INLINE void store(const Triple& value, Triples& to, int at) {
  store(value.x, &to[0][at]), store(value.y, &to[1][at]), store(value.z, &to[2][at]);
}

// Where in a tile the pixels of a block are, starting at its pixel `at`.
HWY_INLINE Triple place_of(int block_row, int block_column, int at) {
  static constexpr Sixteen<float> kColumns = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
  static constexpr Sixteen<float> kRows = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
  return {load(&kColumns[at]) + hn::ConvertTo(kFloats, hn::Set(kInts, 4 * block_column - kMiddle)),
          load(&kRows[at]) + hn::ConvertTo(kFloats, hn::Set(kInts, 4 * block_row - kMiddle)), all(1)};
}

}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
