// Where in a tile boxes and triangles appear. Highway includes this once for each target.

#if defined(WHIMBREL_SIM_CAMERA_PERSPECTIVE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WHIMBREL_SIM_CAMERA_PERSPECTIVE_INL_H
#undef WHIMBREL_SIM_CAMERA_PERSPECTIVE_INL_H
#else
#define WHIMBREL_SIM_CAMERA_PERSPECTIVE_INL_H
#endif

#include "whimbrel/sim/camera_view-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {

constexpr float kNearestM = 0.02F;

// The blocks that sixteen boxes or triangles may reach, inclusive.
struct alignas(64) Reaches {
  Sixteen<int32_t> left, right, top, bottom;
  Sixteen<float> depth_m;  // The least.

  uint32_t columns(int i) const { return (2U << right[i]) - (1U << left[i]); }
};

// Bounds the places of whatever part of a box is in front of the camera, and keeps its depths.
HWY_INLINE Extent projected(const Extent& box) {
  const Floats nearest = all(1) / hn::Max(box.low.z, all(kNearestM));
  const Floats farthest = all(1) / box.high.z;
  const Triple &low = box.low, &high = box.high;
  return {
      {hn::Min(low.x * nearest, low.x * farthest), hn::Min(low.y * nearest, low.y * farthest), low.z},
      {hn::Max(high.x * nearest, high.x * farthest), hn::Max(high.y * nearest, high.y * farthest), high.z}};
}

HWY_INLINE Extent projected(const Corners& corners) {
  const Triple depths{corners.a.z, corners.b.z, corners.c.z};
  const Triple inverse{all(1) / depths.x, all(1) / depths.y, all(1) / depths.z};
  const Triple x = Triple{corners.a.x, corners.b.x, corners.c.x} * inverse;
  const Triple y = Triple{corners.a.y, corners.b.y, corners.c.y} * inverse;
  const Extent tight{{least(x), least(y), least(depths)}, {most(x), most(y), most(depths)}};
  const Mask behind = tight.low.z < all(kNearestM);
  if (hn::AllFalse(kFloats, hn::And(behind, corners.used))) return tight;
  const Extent loose = projected(corners.extent());
  return {choose(behind, loose.low, tight.low), choose(behind, loose.high, tight.high)};
}

HWY_INLINE void store_block(Floats pixel, int32_t* to) {
  hn::Store(hn::ShiftRight<2>(hn::ConvertInRangeTo(kInts, pixel)), kInts, to);
}

// Notes the blocks, and says which lanes hold a pixel's centre at a depth that is drawn.
HWY_INLINE Mask reach(const Extent& places, cv::Size pixels, float range_m, Reaches& reaches, int at) {
  const Floats slack = all(1.0 / 128);
  const Floats left = hn::Max(hn::Ceil(places.low.x - slack + all(kMiddle)), all(0));
  const Floats top = hn::Max(hn::Ceil(places.low.y - slack + all(kMiddle)), all(0));
  const Floats right = hn::Min(places.high.x + slack + all(kMiddle), all(pixels.width - 1));
  const Floats bottom = hn::Min(places.high.y + slack + all(kMiddle), all(pixels.height - 1));
  store_block(left, &reaches.left[at]), store_block(right, &reaches.right[at]);
  store_block(top, &reaches.top[at]), store_block(bottom, &reaches.bottom[at]);
  store(hn::Max(places.low.z, all(kNearestM)), &reaches.depth_m[at]);
  return hn::And(hn::And(left <= right, top <= bottom),
                 hn::And(places.high.z > all(kNearestM), places.low.z < all(range_m)));
}

}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
