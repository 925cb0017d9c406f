// Vectors and quaternions with one vehicle in each SIMD lane. Highway includes this once for each target.

#if defined(WHIMBREL_SIM_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WHIMBREL_SIM_LANES_INL_H
#undef WHIMBREL_SIM_LANES_INL_H
#else
#define WHIMBREL_SIM_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "whimbrel/sim/fleet_block.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kBlockLanes>;
using Real = hn::Vec<Tag>;
constexpr int kWidth = hn::MaxLanes(Tag());

HWY_INLINE Real all(float value) { return hn::Set(Tag(), value); }

struct Real3 {
  Real x, y, z;
};

struct Real4 {
  Real x, y, z, w;
};

HWY_INLINE Real3 operator+(const Real3& a, const Real3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE Real3 operator-(const Real3& a, const Real3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HWY_INLINE Real3 operator*(Real k, const Real3& a) { return {k * a.x, k * a.y, k * a.z}; }
HWY_INLINE Real4 operator*(Real k, const Real4& a) { return {k * a.x, k * a.y, k * a.z, k * a.w}; }
HWY_INLINE Real4 operator+(const Real4& a, const Real4& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}
HWY_INLINE Real dot(const Real3& a, const Real3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// The product of a quaternion and a vector: twice the quaternion's rate of change at these body rates.
HWY_INLINE Real4 turning(const Real4& q, const Real3& rate) {
  return {q.w * rate.x + q.y * rate.z - q.z * rate.y, q.w * rate.y + q.z * rate.x - q.x * rate.z,
          q.w * rate.z + q.x * rate.y - q.y * rate.x, hn::Neg(q.x * rate.x) - q.y * rate.y - q.z * rate.z};
}

HWY_INLINE Real4 conjugate(const Real4& q) { return {hn::Neg(q.x), hn::Neg(q.y), hn::Neg(q.z), q.w}; }

// The third column of the rotation matrix.
HWY_INLINE Real3 up_axis(const Real4& q) {
  const Real x2 = q.x + q.x;
  const Real y2 = q.y + q.y;
  return {x2 * q.z + y2 * q.w, y2 * q.z - x2 * q.w, all(1) - x2 * q.x - y2 * q.y};
}

// The vehicles of a block that one SIMD vector holds.
struct Slice {
  FleetBlock& block;
  int first;

  HWY_INLINE Real get(const FleetBlock::Lanes& from) const { return hn::Load(Tag(), from.data() + first); }
  HWY_INLINE Real3 get(const FleetBlock::Several<3>& from) const {
    return {get(from[0]), get(from[1]), get(from[2])};
  }
  HWY_INLINE Real4 get(const FleetBlock::Several<4>& from) const {
    return {get(from[0]), get(from[1]), get(from[2]), get(from[3])};
  }

  HWY_INLINE void put(FleetBlock::Lanes& to, Real value) const { hn::Store(value, Tag(), to.data() + first); }
  HWY_INLINE void put(FleetBlock::Several<3>& to, const Real3& value) const {
    put(to[0], value.x), put(to[1], value.y), put(to[2], value.z);
  }
  HWY_INLINE void put(FleetBlock::Several<4>& to, const Real4& value) const {
    put(to[0], value.x), put(to[1], value.y), put(to[2], value.z), put(to[3], value.w);
  }
};

HWY_INLINE Slice slice_at(FleetBlock* blocks, size_t vehicle) {
  return {blocks[vehicle / kBlockLanes], kWidth == kBlockLanes ? 0 : static_cast<int>(vehicle % kBlockLanes)};
}

}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
