// Rays, closest points and sweeps against the solid surfaces.

#include <algorithm>
#include <array>
#include <limits>

#include "whimbrel/world/scene.h"

namespace whimbrel {
namespace {

using Triangle = std::array<Vec3, 3>;

Triangle triangle_in_world(const World& world, const Scene::Part& part, unsigned primitive) {
  Triangle corners;
  for (size_t i = 0; i < 3; ++i) {
    const Eigen::Vector3f& p_O = part.mesh->positions[part.mesh->triangles[primitive][i]];
    corners[i] = (world.objects[part.object].X_WO * p_O).cast<double>();
  }
  return corners;
}

Vec3 normal_of(const Triangle& corners) { return (corners[1] - corners[0]).cross(corners[2] - corners[0]); }

// The point's foot on the triangle's plane if that is inside; otherwise the nearest point of an edge.
Vec3 closest_point(const Triangle& corners, const Vec3& point) {
  const Vec3 normal = normal_of(corners);
  bool inside = normal.squaredNorm() > 0;
  Vec3 best = corners[0];
  for (size_t i = 0; i < 3; ++i) {
    const Vec3 edge = corners[(i + 1) % 3] - corners[i];
    const Vec3 offset = point - corners[i];
    inside = inside && edge.cross(offset).dot(normal) >= 0;
    const Vec3 on_edge =
        corners[i] + edge * std::clamp(offset.dot(edge) / (edge.squaredNorm() + 1e-30), 0.0, 1.0);
    if ((on_edge - point).squaredNorm() < (best - point).squaredNorm()) best = on_edge;
  }
  return inside ? Vec3(point - normal * (point - corners[0]).dot(normal) / normal.squaredNorm()) : best;
}

}  // namespace

std::optional<Hit> Scene::cast(const Vec3& origin_W, const Vec3& direction_W, double max_distance_m) const {
  const Eigen::Vector3f origin = origin_W.cast<float>();
  const Eigen::Vector3f direction = direction_W.cast<float>();
  RTCRayHit query{.ray = {.org_x = origin.x(),
                          .org_y = origin.y(),
                          .org_z = origin.z(),
                          .dir_x = direction.x(),
                          .dir_y = direction.y(),
                          .dir_z = direction.z(),
                          .tfar = static_cast<float>(max_distance_m),
                          .mask = ~0U},
                  .hit = {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
  rtcIntersect1(solid_.scene, &query);
  if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
  const Part& part = solid_.part(query.hit.instID[0], query.hit.geomID);
  const Vec3 normal = normal_of(triangle_in_world(world_, part, query.hit.primID)).normalized();
  return Hit{query.ray.tfar, origin_W + query.ray.tfar * direction_W,
             normal.dot(direction_W) > 0 ? Vec3(-normal) : normal, part.object};
}

std::optional<Hit> Scene::nearest(const Vec3& point_W, double max_distance_m) const {
  struct Search {
    const Scene& scene;
    const Vec3& point_W;
    double radius_m;
    std::optional<Hit> best;
  } search{*this, point_W, max_distance_m, std::nullopt};

  const auto visit = [](RTCPointQueryFunctionArguments* arguments) {
    auto& state = *static_cast<Search*>(arguments->userPtr);
    const unsigned instance =
        arguments->context->instStackSize > 0 ? arguments->context->instID[0] : RTC_INVALID_GEOMETRY_ID;
    const Part& part = state.scene.solid_.part(instance, arguments->geomID);
    const Triangle corners = triangle_in_world(state.scene.world_, part, arguments->primID);
    const Vec3 closest = closest_point(corners, state.point_W);
    const Vec3 away = state.point_W - closest;
    if (away.norm() >= state.radius_m) return false;
    state.radius_m = away.norm();
    state.best =
        Hit{away.norm(), closest, (away.norm() > 0 ? away : normal_of(corners)).normalized(), part.object};
    arguments->query->radius = static_cast<float>(state.radius_m);
    return true;
  };
  const Eigen::Vector3f point = point_W.cast<float>();
  RTCPointQuery query{point.x(), point.y(), point.z(), 0, static_cast<float>(max_distance_m)};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  rtcPointQuery(solid_.scene, &query, &context, visit, &search);
  return search.best;
}

std::optional<Hit> Scene::sweep(const Vec3& from_W, const Vec3& to_W, double radius_m) const {
  constexpr double kTouchingM = 1e-3;
  const double length = (to_W - from_W).norm();
  const Vec3 direction = (to_W - from_W).normalized();
  // The ball may advance by its clearance, since nothing is nearer than that in any direction.
  for (double travelled = 0; travelled <= length;) {
    std::optional<Hit> hit =
        nearest(from_W + travelled * direction, radius_m + kTouchingM + length - travelled);
    if (!hit) break;
    const double clearance = hit->distance_m - radius_m;
    if (clearance < kTouchingM) {
      hit->distance_m = travelled;
      return hit;
    }
    travelled += clearance;
  }
  return std::nullopt;
}

std::optional<Hit> Scene::top_at(const Vec2& point_W) const {
  RTCBounds bounds;
  rtcGetSceneBounds(solid_.scene, &bounds);
  if (bounds.upper_z < bounds.lower_z) return std::nullopt;
  return cast({point_W.x(), point_W.y(), bounds.upper_z + 1.0}, -Vec3::UnitZ(),
              std::numeric_limits<double>::infinity());
}

}  // namespace whimbrel
