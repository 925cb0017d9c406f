#include "whimbrel/world/scene_tree.h"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <map>

namespace whimbrel {
namespace {

using Box = Eigen::AlignedBox3f;

// Far beyond any world, and small enough to be multiplied. It is false for NaN.
bool is_in_reach(const Eigen::Vector3f& point) { return point.cwiseAbs().sum() < 1e12F; }

std::vector<Box> boxes_of(const Mesh& mesh) {
  std::vector<Box> boxes(mesh.triangles.size());
  std::ranges::transform(mesh.triangles, boxes.begin(), [&](const auto& corners) {
    const auto &a = mesh.positions[corners[0]], &b = mesh.positions[corners[1]],
               &c = mesh.positions[corners[2]];
    return is_in_reach(a.cwiseAbs() + b.cwiseAbs() + c.cwiseAbs()) ? Box(a).extend(b).extend(c) : Box();
  });
  return boxes;
}

void lay_out(SceneTree::Triangles& triangles, BoxTree::Branch leaf) {
  const Mesh& mesh = *triangles.mesh;
  for (uint32_t i = 0; i < leaf.count; ++i) {
    size_t at = size_t{leaf.first} * triangles.rows() + i;
    const auto put = [&](const auto& vector) {
      for (const float number : vector) triangles.numbers[std::exchange(at, at + leaf.count)] = number;
    };
    const auto& corners = mesh.triangles[triangles.tree.order[leaf.first + i]];
    for (const uint32_t corner : corners) put(mesh.positions[corner]);
    if (triangles.cut_out == nullptr) continue;
    for (const uint32_t corner : corners) put(mesh.uvs[corner]);
  }
}

void prepare(SceneTree::Triangles& triangles) {
  triangles.tree = build_box_tree(boxes_of(*triangles.mesh), BoxTree::kWidth);
  triangles.numbers.resize(triangles.tree.order.size() * triangles.rows() + BoxTree::kWidth);
  lay_out(triangles, triangles.tree.root);
  for (const BoxTree::Node& node : triangles.tree.nodes) {
    for (const BoxTree::Branch& child : node.children) lay_out(triangles, child);
  }
}

}  // namespace

size_t triangle_count(const Shape& shape) {
  size_t count = 0;
  for (const Mesh& mesh : shape) count += mesh.triangles.size();
  return count;
}

const Texture* cut_out_of(const Mesh& mesh) {
  return mesh.material.cut_out && !mesh.uvs.empty() ? mesh.material.albedo.get() : nullptr;
}

SceneTree::SceneTree(const World& world) {
  std::map<const Shape*, size_t> first_meshes;
  for (const Object& object : world.objects) {
    if (!object.visible || !first_meshes.try_emplace(object.shape.get(), meshes.size()).second) continue;
    for (const Mesh& mesh : *object.shape) meshes.push_back({&mesh, cut_out_of(mesh)});
  }
  tbb::parallel_for_each(meshes, prepare);

  std::vector<Box> boxes;
  for (int id = 0; id < std::ssize(world.objects); ++id) {
    const Object& object = world.objects[id];
    if (!object.visible) continue;
    const Eigen::Matrix3f linear = object.X_WO.linear();
    for (size_t i = 0; i < object.shape->size(); ++i) {
      const Triangles& triangles = meshes[first_meshes[object.shape.get()] + i];
      const Box box = triangles.tree.bounds.transformed(object.X_WO);
      if (triangles.tree.order.empty() || !is_in_reach(box.min()) || !is_in_reach(box.max())) continue;
      parts.push_back({&triangles, id, linear, linear.inverse(), object.X_WO.translation()});
      boxes.push_back(box);
    }
  }
  tree = build_box_tree(boxes, 1);
}

}  // namespace whimbrel
