// Finds the surface that each pixel sees, its texels, and whether the sun reaches it.

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "whimbrel/sim/camera_tile.h"

namespace whimbrel {
namespace {

using Eigen::Vector2f;
using Eigen::Vector3f;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNearestM = 0.02F;
constexpr float kFarthestShadowM = 400;
constexpr uint32_t kWhite = 0xffffffff;
constexpr uint32_t kMidGrey = 0xff808080;

// `squared_span` is the square of how much of the texture's side one pixel covers.
uint32_t filtered(const Texture& texture, const Vector2f& uv, float squared_span) {
  const int exponent = static_cast<int>(std::bit_cast<uint32_t>(squared_span) >> 23 & 255) - 127;
  const int level = std::clamp(((exponent + 1) >> 1) + texture.side_log2(), 0, texture.side_log2());
  return texture.sample(uv.x(), uv.y(), level);
}

// The overlay shows where its share exceeds its own alpha, which so frays its edge.
uint32_t overlaid(uint32_t under, uint32_t over, float share) {
  const auto weight =
      static_cast<uint32_t>(std::clamp(1024 * share - 3 * static_cast<float>(over >> 24), 0.F, 256.F));
  const auto mixed = [&](uint32_t mask) {
    return (((under & mask) * (256 - weight) + (over & mask) * weight) >> 8) & mask;
  };
  return 0xff000000 | mixed(0xff00ff) | mixed(0xff00);
}

// What the pixels that see one triangle share.
struct Face {
  std::array<unsigned, 3> id = {RTC_INVALID_GEOMETRY_ID, RTC_INVALID_GEOMETRY_ID, RTC_INVALID_GEOMETRY_ID};
  const Scene::Part* part = nullptr;
  const std::array<uint32_t, 3>* corners = nullptr;
  Vector3f normal_W = Vector3f::Zero();
  Vector2f uv = Vector2f::Zero();
  Vector2f uv_per_u = Vector2f::Zero();
  Vector2f uv_per_v = Vector2f::Zero();
  float uv_area_per_m2 = 0;

  void select(const Scene& scene, const std::array<unsigned, 3>& hit_id) {
    if (hit_id[2] == id[2] && hit_id[1] == id[1] && hit_id[0] == id[0]) return;
    id = hit_id;
    part = &scene.visible_part(id[0], id[1]);
    const Mesh& mesh = *part->mesh;
    corners = &mesh.triangles[id[2]];
    const auto [a, b, c] = *corners;
    const Vector3f area_O =
        (mesh.positions[b] - mesh.positions[a]).cross(mesh.positions[c] - mesh.positions[a]);
    normal_W = part->normal_to_world * area_O;
    const float inverse_length = 1 / std::sqrt(normal_W.squaredNorm() + 1e-36F);
    normal_W *= inverse_length;
    if (mesh.uvs.empty()) {
      uv = uv_per_u = uv_per_v = Vector2f::Zero();
    } else {
      uv = mesh.uvs[a];
      uv_per_u = mesh.uvs[b] - uv;
      uv_per_v = mesh.uvs[c] - uv;
    }
    uv_area_per_m2 = std::abs(uv_per_u.x() * uv_per_v.y() - uv_per_u.y() * uv_per_v.x()) * inverse_length *
                     std::abs(part->normal_to_world.determinant());
  }

  float overlay_share(float u, float v) const {
    const auto& shares = part->mesh->overlay_shares;
    const auto [a, b, c] = *corners;
    return shares.empty() ? 0 : (1 - u - v) * shares[a] + u * shares[b] + v * shares[c];
  }

  Vector3f smooth_normal_W(float u, float v) const {
    const auto& normals = part->mesh->normals;
    const auto [a, b, c] = *corners;
    return (part->normal_to_world * ((1 - u - v) * normals[a] + u * normals[b] + v * normals[c]))
        .normalized();
  }
};

uint32_t sky_texel(const Light& light, const Vector3f& ray, float pixel_area) {
  constexpr auto kTurn = static_cast<float>(2 * kPi);
  if (light.panorama) {
    const float azimuth = std::atan2(ray.y(), ray.x()) - static_cast<float>(light.panorama_yaw_rad);
    const float v = std::clamp(0.5F - 2 * std::atan2(ray.z(), ray.head<2>().norm()) / kTurn, 0.01F, 0.99F);
    return filtered(*light.panorama, {0.5F - azimuth / kTurn, v}, pixel_area / (kTurn * kTurn));
  }
  if (!light.clouds || ray.z() <= 0) return 0;
  const float reach = 0.22F / (ray.z() + 0.1F);
  return filtered(*light.clouds, reach * ray.head<2>(), 4 * reach * reach * pixel_area);
}

template <class Hits>
void fill_pixel(const Shot& shot, const Hits& hits, int lane, Face& face, Tile& tile, int pixel) {
  const Vector3f ray(tile.ray_W[0][pixel], tile.ray_W[1][pixel], tile.ray_W[2][pixel]);
  const float pixel_area = shot.ray_per_row_W.squaredNorm();
  if (hits.hit.geomID[lane] == RTC_INVALID_GEOMETRY_ID) {
    tile.depth_m[pixel] = kInfinity;
    tile.object[pixel] = -1;
    tile.texel[pixel] = sky_texel(shot.light, ray, pixel_area);
    tile.sunlit[pixel] = 0;
    return;
  }
  face.select(shot.scene, {hits.hit.instID[0][lane], hits.hit.geomID[lane], hits.hit.primID[lane]});
  const Material& material = face.part->mesh->material;
  const float depth = hits.ray.tfar[lane];
  const float u = hits.hit.u[lane];
  const float v = hits.hit.v[lane];
  const float facing = face.normal_W.dot(ray);
  Vector3f normal = face.part->mesh->normals.empty() ? face.normal_W : face.smooth_normal_W(u, v);
  if (normal.dot(face.normal_W) * facing > 0) normal = -normal;
  const Vector2f uv = face.uv + u * face.uv_per_u + v * face.uv_per_v;
  const float squared_span = face.uv_area_per_m2 * pixel_area * depth * depth / (std::abs(facing) + 1e-3F);
  uint32_t texel = material.albedo ? filtered(*material.albedo, uv, squared_span) : kWhite;
  if (material.cut_out) texel |= 0xff000000;
  if (const float share = material.overlay ? face.overlay_share(u, v) : 0; share > 0)
    texel = overlaid(texel, filtered(*material.overlay, uv, squared_span), share);
  tile.texel[pixel] = texel;
  const float scale = material.stain_scale;
  tile.stain[pixel] =
      material.stain ? filtered(*material.stain, scale * uv, scale * scale * squared_span) : kMidGrey;
  tile.depth_m[pixel] = depth;
  tile.object[pixel] = face.part->object;
  tile.gloss[pixel] = material.gloss;
  tile.sunlit[pixel] = 1;
  for (int axis = 0; axis < 3; ++axis) {
    tile.normal_W[axis][pixel] = normal[axis];
    tile.colour[axis][pixel] = material.colour[axis];
    tile.glow[axis][pixel] = material.glow[axis];
  }
}

template <class Rays>
void aim(Rays& rays, int lane, const Vector3f& origin, const Vector3f& direction, float near, float far) {
  rays.org_x[lane] = origin.x();
  rays.org_y[lane] = origin.y();
  rays.org_z[lane] = origin.z();
  rays.dir_x[lane] = direction.x();
  rays.dir_y[lane] = direction.y();
  rays.dir_z[lane] = direction.z();
  rays.tnear[lane] = near;
  rays.tfar[lane] = far;
  rays.time[lane] = 0;
  rays.mask[lane] = ~0U;
  rays.flags[lane] = 0;
}

template <int kLanes, class Rays, auto kOccluded>
void cast_shadows(const Shot& shot, Tile& tile, int first) {
  const Vector3f sun = shot.light.towards_sun.cast<float>();
  alignas(64) std::array<int, kLanes> valid;
  Rays rays;
  int any = 0;
  for (int lane = 0, pixel = first; lane < kLanes; ++lane, ++pixel) {
    const float depth = std::min(tile.depth_m[pixel], kFarthestShadowM);
    const Vector3f ray(tile.ray_W[0][pixel], tile.ray_W[1][pixel], tile.ray_W[2][pixel]);
    const Vector3f normal(tile.normal_W[0][pixel], tile.normal_W[1][pixel], tile.normal_W[2][pixel]);
    any |= valid[lane] = depth < kFarthestShadowM && normal.dot(sun) > 0 ? -1 : 0;
    aim(rays, lane, shot.eye_W + depth * ray + (0.004F + 2e-4F * depth) * normal, sun, 0.01F, kInfinity);
  }
  if (any == 0) return;
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  kOccluded(valid.data(), shot.scene.visible(), &rays, &arguments);
  for (int lane = 0; lane < kLanes; ++lane) {
    if (rays.tfar[lane] < 0) tile.sunlit[first + lane] = 0;
  }
}

template <int kLanes, class Hits, auto kIntersect, auto kOccluded>
void trace_packets(const Shot& shot, int left, int top, int columns, Tile& tile) {
  alignas(64) std::array<int, kLanes> valid;
  valid.fill(-1);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  const bool shadows = shot.light.shadows && shot.light.sun.maxCoeff() > 0;
  Face face;
  for (int first = 0; first < Tile::kPixels && Tile::column(first) < columns; first += kLanes) {
    Hits hits;
    for (int lane = 0, pixel = first; lane < kLanes; ++lane, ++pixel) {
      const Vector3f ray = shot.first_ray_W +
                           static_cast<float>(left + Tile::column(pixel)) * shot.ray_per_column_W +
                           static_cast<float>(top + Tile::row(pixel)) * shot.ray_per_row_W;
      for (int axis = 0; axis < 3; ++axis) tile.ray_W[axis][pixel] = ray[axis];
      aim(hits.ray, lane, shot.eye_W, ray, kNearestM, shot.range_m);
      hits.hit.geomID[lane] = hits.hit.instID[0][lane] = RTC_INVALID_GEOMETRY_ID;
    }
    kIntersect(valid.data(), shot.scene.visible(), &hits, &arguments);
    for (int lane = 0; lane < kLanes; ++lane) fill_pixel(shot, hits, lane, face, tile, first + lane);
    if (shadows) cast_shadows<kLanes, decltype(hits.ray), kOccluded>(shot, tile, first);
  }
}

}  // namespace

void trace_tile(const Shot& shot, int left, int top, int columns, Tile& tile) {
  // Packets of 16 are slower than packets of 8 on a processor that lacks the lanes.
  static const bool kWide = [&] {
    RTCDevice device = rtcGetSceneDevice(shot.scene.visible());
    const bool native = rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0;
    rtcReleaseDevice(device);
    return native;
  }();
  if (kWide) {
    trace_packets<16, RTCRayHit16, rtcIntersect16, rtcOccluded16>(shot, left, top, columns, tile);
  } else {
    trace_packets<8, RTCRayHit8, rtcIntersect8, rtcOccluded8>(shot, left, top, columns, tile);
  }
}

}  // namespace whimbrel
