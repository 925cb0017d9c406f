#pragma once

// A world's visible triangles, laid out for the camera's SIMD lanes: a tree of parts, each a tree of
// triangles.

#include <vector>

#include "whimbrel/world/box_tree.h"
#include "whimbrel/world/world.h"

namespace whimbrel {

struct SceneTree {
  // One mesh in its own frame, which all the objects that have it share.
  struct Triangles {
    static constexpr int kPositionRows = 9;
    static constexpr int kUvRows = 6;

    const Mesh* mesh = nullptr;
    const Texture* cut_out = nullptr;
    BoxTree tree;
    std::vector<float> numbers;

    // Rows of one number for each triangle: x, y and z of the three corners, then their u and v if the mesh
    // is cut out. A whole vector may be read from any row.
    int rows() const { return kPositionRows + (cut_out != nullptr ? kUvRows : 0); }
    const float* rows_of(BoxTree::Branch leaf) const { return &numbers[size_t{leaf.first} * rows()]; }
  };

  // One mesh of one object.
  struct Part {
    const Triangles* triangles;
    int object;
    Eigen::Matrix3f to_world;
    Eigen::Matrix3f from_world;
    Eigen::Vector3f origin_W;
  };

  // It points into the world. Triangles that are not finite are left out.
  explicit SceneTree(const World& world);
  SceneTree(const SceneTree&) = delete;
  SceneTree& operator=(const SceneTree&) = delete;

  std::vector<Triangles> meshes;
  std::vector<Part> parts;
  BoxTree tree;  // One part to a leaf.
};

size_t triangle_count(const Shape& shape);

// The texture through whose clear texels rays pass, or null.
const Texture* cut_out_of(const Mesh& mesh);

}  // namespace whimbrel
