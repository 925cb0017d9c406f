// Ambient occlusion from the depth image. Inverse depth is linear across the picture of a plane, so the
// amount by which two opposite neighbours exceed it measures a crease, and is zero on a plane at any slant.

#include <algorithm>
#include <opencv2/core.hpp>

#include "whimbrel/sim/camera_tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/sim/camera_occlusion.cc"
#include <hwy/foreach_target.h>

#include "whimbrel/sim/camera_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {
namespace {

void creases_on_lanes(const Light& light, const cv::Mat& depth_m, double focal_px, Planes& planes) {
  const auto one = all(1);
  const auto zero = hn::Zero(kFloats);
  const int farthest = std::max(2, depth_m.cols / 8);

  // Beyond the frame is sky, which makes no crease.
  cv::Mat1f inverse = cv::Mat1f::zeros(depth_m.rows + 2 * farthest, depth_m.cols + 2 * farthest + kLanes);
  cv::divide(1, depth_m, inverse({{farthest, farthest}, depth_m.size()}));
  const auto stride = static_cast<ptrdiff_t>(inverse.step1());

  // A sun that casts shadows needs no help.
  const float ambient = light.ambient_from_sky.mean() + 1e-6F;
  const auto strength = all(0.35F * ambient / (ambient + (light.shadows ? light.sun.mean() / 4 : 0)));
  for (int row = 0; row < depth_m.rows; ++row) {
    for (int column = 0; column < depth_m.cols; column += kLanes) {
      const float* centre = &inverse(row + farthest, column + farthest);
      const auto twice = load(centre) * all(2);
      const auto depth = all(2) / hn::Max(twice, all(1e-4F));
      const auto scale = depth * depth * all(0.5F / light.occlusion_m);
      auto sum = zero;
      for (int step = 1; step <= farthest; step *= 2) {
        // Lengths are in units of `occlusion_m`.
        const auto reach = depth * all(static_cast<float>(step / focal_px) / light.occlusion_m);
        const auto weight = hn::Clamp(hn::Min(reach * all(16), (one - reach) * all(2)), zero, one);
        if (hn::AllTrue(kFloats, weight == zero)) continue;
        const auto per_reach = one / reach;
        for (const ptrdiff_t way : {ptrdiff_t{1}, stride - 1, stride, stride + 1}) {
          const auto crease = (load(centre + step * way) + load(centre - step * way) - twice) * scale;
          // What stands far in front shades nothing.
          const auto near = hn::Max(one - crease - crease, zero);
          sum = hn::MulAdd(hn::Clamp(crease * per_reach, zero, one) * near, weight, sum);
        }
      }
      const auto kept = one / hn::MulAdd(sum, strength, one);
      for (cv::Mat& plane : planes) {
        float* pixels = plane.ptr<float>(row) + column;
        store(load(pixels) * kept, pixels);
      }
    }
  }
}

}  // namespace
}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whimbrel {

HWY_EXPORT(creases_on_lanes);

void shade_creases(const Light& light, const cv::Mat& depth_m, double focal_px, Planes& planes) {
  HWY_DYNAMIC_DISPATCH(creases_on_lanes)(light, depth_m, focal_px, planes);
}

}  // namespace whimbrel
#endif
