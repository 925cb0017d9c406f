// Lights a tile, on SIMD lanes.

#include <cstring>

#include "whimbrel/sim/camera_tile.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "whimbrel/sim/camera_light.cc"
#include <hwy/foreach_target.h>
// After it, to be included for each target.
#include <hwy/contrib/math/math-inl.h>

#include "whimbrel/sim/camera_texels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace whimbrel::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats lobe(Floats cosine, float width) {
  return all(width) / (all(1) - hn::Min(cosine, all(1)) + all(width));
}

HWY_INLINE Triple gradient(const Light& light, Floats up) {
  const Floats low = all(1) - saturate(up);
  return mix(triple(light.zenith), triple(light.horizon), low * low * low);
}

// `pixel_area` is on a plane one metre ahead.
HWY_INLINE Triple panorama(const Light& light, const Triple& ray, float pixel_area, Mask wanted) {
  constexpr double kTurn = 2 * kPi;
  const Floats azimuth = hn::Atan2(kFloats, ray.y, ray.x) - all(light.panorama_yaw_rad);
  const Floats elevation = hn::Atan2(kFloats, ray.z, hn::Sqrt(ray.x * ray.x + ray.y * ray.y));
  const Floats v = hn::Clamp(all(0.5) - elevation * all(2 / kTurn), all(0.01), all(0.99));
  const Words texel = sample(*light.panorama, all(0.5) - azimuth * all(1 / kTurn), v,
                             all(pixel_area / (kTurn * kTurn)), wanted);
  return to_linear(rgb_of(texel)) * triple(light.panorama_tint);
}

HWY_INLINE Triple sky(const Light& light, const Triple& ray, const Triple& view, float pixel_area,
                      Mask wanted) {
  Triple colour;
  if (light.panorama) {
    colour = panorama(light, ray, pixel_area, wanted);
  } else {
    const Floats halo = lobe(dot(view, triple(light.towards_sun)), 6e-4F);
    colour = gradient(light, view.z) + triple(light.sun) * (halo * hn::MulAdd(halo, all(12), all(4)));
    if (light.clouds) {
      const Floats reach = all(0.22) / (hn::Max(ray.z, all(0)) + all(0.1));
      const Words texel =
          sample(*light.clouds, reach * ray.x, reach * ray.y, reach * reach * all(4 * pixel_area), wanted);
      colour = mix(colour, to_linear(rgb_of(texel)) * triple(light.cloud_tint),
                   byte_of(texel, 3) * saturate(view.z * all(9)));
    }
  }
  // The haze is a layer, so a line of sight crosses more of it the lower it runs.
  const Floats haze = all(90 / light.visibility_m);
  return mix(colour, triple(light.horizon), haze / (haze + hn::Max(view.z, all(0))));
}

HWY_INLINE Triple lamplight(const Shot& shot, const Triple& point, const Triple& normal) {
  Triple sum{all(0), all(0), all(0)};
  for (const Shot::Spot& lamp : shot.lamps) {
    const Triple to_lamp = triple(lamp.position_W) - point;
    const Floats inverse = hn::ApproximateReciprocalSqrt(dot(to_lamp, to_lamp) + all(0.25));
    Floats share = hn::Max(dot(to_lamp, normal) * inverse, all(0)) * inverse * inverse;
    if (lamp.edge > -1) {
      const Floats inside = hn::Neg(dot(to_lamp, triple(lamp.direction_W))) * inverse - all(lamp.edge);
      share = share * saturate(inside * all(3 / (1.001F - lamp.edge)));
    }
    sum = sum + triple(lamp.intensity) * share;
  }
  return sum;
}

HWY_INLINE Triple lit(const Shot& shot, const Tile::Surface& surface, int at, const Triple& view,
                      Floats distance) {
  const Light& light = shot.light;
  const Triple normal = load(surface.normal_W, at);
  const Floats sunlit = load(&surface.sunlit[at]);
  const Triple towards_sun = triple(light.towards_sun);
  const Triple incident = mix(triple(light.ambient_from_ground), triple(light.ambient_from_sky),
                              hn::MulAdd(normal.z, all(0.5), all(0.5))) +
                          triple(light.sun) * (sunlit * hn::Max(dot(normal, towards_sun), all(0))) +
                          lamplight(shot, triple(shot.eye_W) + view * distance, normal);
  Triple colour = load(surface.albedo, at) * incident;

  if (const Floats gloss = load(&surface.gloss[at]); !hn::AllFalse(kFloats, gloss > all(1e-4))) {
    const Floats facing = hn::Neg(dot(view, normal));
    const Floats grazing = all(1) - saturate(facing);
    const Triple bounce = view + normal * (facing + facing);
    const Floats glint = lobe(dot(bounce, towards_sun), 0.01F);
    const Triple mirrored = mix(triple(light.ambient_from_ground) * all(0.5), gradient(light, bounce.z),
                                saturate(hn::MulAdd(bounce.z, all(6), all(0.8)))) +
                            triple(light.sun) * (sunlit * glint * glint * all(6));
    colour = mix(colour, mirrored, gloss * hn::MulAdd(grazing * grazing * grazing, all(0.55), all(0.45))) +
             load(surface.glow, at) * all(light.glow);
  }

  // (1 + x / 8)^-8 stands in for exp(-x); x is 3.63 where 5% is left.
  Floats clear = all(1) / hn::MulAdd(distance, all(3.63 / 8 / light.visibility_m), all(1));
  clear = clear * clear;
  clear = clear * clear;
  return mix(triple(light.horizon), colour, clear * clear);
}

// Copies a block's four rows into a picture.
HWY_INLINE void put(const void* block, cv::Point corner, cv::Mat& image) {
  constexpr size_t kRowBytes = 16;
  const size_t step = image.step[0];
  uint8_t* to = image.data + corner.y * step + corner.x * sizeof(float);
  HWY_UNROLL(4)
  for (size_t row = 0; row < 4; ++row)
    std::memcpy(to + row * step, static_cast<const uint8_t*>(block) + row * kRowBytes, kRowBytes);
}

void light_on_lanes(const Shot& shot, const Tile& tile, Planes& planes, cv::Mat& depth_m, cv::Mat& objects) {
  const float pixel_area = tile.place_to_ray_W.col(0).squaredNorm();
  for (int row = 0; row < tile.block_rows(); ++row) {
    for (int column = 0; column < tile.block_columns(); ++column) {
      const cv::Point corner = tile.pixels.tl() + 4 * cv::Point(column, row);
      // The stores jump between twenty rows, so each block fetches its share of the blocks below.
      if (const cv::Point below(corner.x & ~15, corner.y + 4 + column % 4); below.y < depth_m.rows) {
        for (const cv::Mat* image : {&planes[0], &planes[1], &planes[2], &depth_m, &objects})
          __builtin_prefetch(image->ptr<float>(below.y) + below.x);
      }
      const Tile::Surface& surface = tile.surfaces[row][column];
      alignas(64) Triples colours;
      for (int at = 0; at < 16; at += kLanes) {
        const Triple ray = times(tile.place_to_ray_W, place_of(row, column, at));
        const Floats length = hn::Sqrt(dot(ray, ray));
        const Triple view = ray * (all(1) / length);
        const Floats depth = load(&surface.depth_m[at]);
        const Mask is_sky = depth == all(kInfinity);
        Triple colour{all(0), all(0), all(0)};
        if (!hn::AllTrue(kFloats, is_sky)) colour = lit(shot, surface, at, view, depth * length);
        if (!hn::AllFalse(kFloats, is_sky))
          colour = choose(is_sky, sky(shot.light, ray, view, pixel_area, is_sky), colour);
        for (const Shot::Veil& veil : shot.veils)
          colour = colour + triple(veil.peak) * lobe(dot(view, triple(veil.towards_W)), veil.width);
        store(colour, colours, at);
      }
      for (size_t i = 0; i < planes.size(); ++i) put(colours[i].data(), corner, planes[i]);
      put(surface.depth_m.data(), corner, depth_m);
      put(surface.object.data(), corner, objects);
    }
  }
}

}  // namespace
}  // namespace whimbrel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whimbrel {

HWY_EXPORT(light_on_lanes);

void light_tile(const Shot& shot, const Tile& tile, Planes& planes, cv::Mat& depth_m, cv::Mat& objects) {
  HWY_DYNAMIC_DISPATCH(light_on_lanes)(shot, tile, planes, depth_m, objects);
}

}  // namespace whimbrel
#endif
