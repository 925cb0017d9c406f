// Builds Embree's trees.

#include "whimbrel/world/scene.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "whimbrel/core/error.h"
#include "whimbrel/world/scene_tree.h"

namespace whimbrel {
namespace {

// Rays are quicker through one tree than through instances, so small shapes are copied instead.
constexpr size_t kMostTrianglesToCopy = 200;

RTCDevice device() {
  static RTCDevice shared = rtcNewDevice(nullptr);
  if (shared == nullptr) throw JobError("Embree does not support this processor");
  return shared;
}

void pass_through_cut_outs(const RTCFilterFunctionNArguments* arguments) {
  const auto& mesh = *static_cast<const Mesh*>(arguments->geometryUserPtr);
  const unsigned count = arguments->N;
  for (unsigned i = 0; i < count; ++i) {
    if (arguments->valid[i] == 0) continue;
    const auto& corners = mesh.triangles[RTCHitN_primID(arguments->hit, count, i)];
    const float u = RTCHitN_u(arguments->hit, count, i);
    const float v = RTCHitN_v(arguments->hit, count, i);
    const Eigen::Vector2f uv =
        (1 - u - v) * mesh.uvs[corners[0]] + u * mesh.uvs[corners[1]] + v * mesh.uvs[corners[2]];
    if (!mesh.material.albedo->covers(uv.x(), uv.y())) arguments->valid[i] = 0;
  }
}

void attach(RTCScene scene, RTCGeometry geometry) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
}

void attach_mesh(RTCScene scene, const Mesh& mesh, const Eigen::Affine3f& X_SO, bool cut_outs) {
  RTCGeometry geometry = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_LOW);
  auto* positions = static_cast<Eigen::Vector3f*>(
      rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Eigen::Vector3f),
                              mesh.positions.size()));
  std::ranges::transform(mesh.positions, positions, [&](const Eigen::Vector3f& p_O) { return X_SO * p_O; });
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.triangles.data(), 0,
                             sizeof(mesh.triangles[0]), mesh.triangles.size());
  if (cut_outs && cut_out_of(mesh) != nullptr) {
    rtcSetGeometryUserData(geometry, const_cast<Mesh*>(&mesh));
    rtcSetGeometryIntersectFilterFunction(geometry, pass_through_cut_outs);
    rtcSetGeometryOccludedFilterFunction(geometry, pass_through_cut_outs);
  }
  attach(scene, geometry);
}

// Isolated, so that the thread that builds does not take up a task that would wait for it.
template <class Build>
void build_once(std::once_flag& built, const Build& build) {
  std::call_once(built, [&] { tbb::this_task_arena::isolate(build); });
}

}  // namespace

Scene::Scene(World world) : world_(std::move(world)) { build(solid_, false); }

Scene::~Scene() {
  if (visible_.scene != nullptr) rtcReleaseScene(visible_.scene);
  rtcReleaseScene(solid_.scene);
}

const SceneTree& Scene::tree() const {
  build_once(tree_built_, [this] { tree_ = std::make_shared<SceneTree>(world_); });
  return *tree_;
}

RTCScene Scene::visible() const {
  build_once(visible_built_, [this] { build(visible_, true); });
  return visible_.scene;
}

void Scene::build(Layer& layer, bool for_sight) const {
  const auto new_scene = [] {
    RTCScene scene = rtcNewScene(device());
    // These trees get few rays, so they are built in haste, but no ray may slip through an edge.
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
    return scene;
  };
  std::map<const Shape*, int> uses;
  for (const Object& object : world_.objects) ++uses[object.shape.get()];
  std::map<const Shape*, RTCScene> shared;
  layer.scene = new_scene();
  for (int id = 0; id < std::ssize(world_.objects); ++id) {
    const Object& object = world_.objects[id];
    if (!(for_sight ? object.visible : object.solid)) continue;
    const Shape& shape = *object.shape;
    const bool instanced = uses[&shape] > 1 && triangle_count(shape) > kMostTrianglesToCopy;
    if (instanced) {
      RTCScene& tree = shared[&shape];
      if (tree == nullptr) {
        tree = new_scene();
        for (const Mesh& mesh : shape) attach_mesh(tree, mesh, Eigen::Affine3f::Identity(), for_sight);
        rtcCommitScene(tree);
      }
      RTCGeometry instance = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_INSTANCE);
      rtcSetGeometryInstancedScene(instance, tree);
      rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, object.X_WO.data());
      attach(layer.scene, instance);
      layer.first_part.push_back(layer.parts.size());
    }
    const Eigen::Matrix3f linear = object.X_WO.linear();
    for (const Mesh& mesh : shape) {
      if (!instanced) {
        attach_mesh(layer.scene, mesh, object.X_WO, for_sight);
        layer.first_part.push_back(layer.parts.size());
      }
      layer.parts.push_back({&mesh, id, linear.inverse().transpose()});
    }
  }
  rtcCommitScene(layer.scene);
  for (const auto& [shape, tree] : shared) rtcReleaseScene(tree);
  if (rtcGetDeviceError(device()) == RTC_ERROR_OUT_OF_MEMORY) {
    throw JobError("out of memory while preparing the world '{}'", world_.name);
  }
}

}  // namespace whimbrel
