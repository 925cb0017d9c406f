#pragma once

// What exists, as plain data. `Scene` makes it ready for rays.

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "whimbrel/world/light.h"
#include "whimbrel/world/texture.h"

namespace whimbrel {

struct Material {
  Colour colour = Colour::Constant(0.5F);  // Multiplies the texture, if there is one.
  std::shared_ptr<const Texture> albedo;
  bool cut_out = false;  // Rays pass where the texture's alpha is below one half.

  // If the material is not cut out, texels whose alpha is below one mirror the sky, like glass, and
  // shine with this colour after dark.
  Colour glow = Colour::Zero();
  float gloss = 0;  // From 0 (matt) to 1: how much of the sky the whole surface mirrors.

  // Multiplies the texture (mid grey changes nothing) at another scale, which hides its repetition.
  std::shared_ptr<const Texture> stain;
  float stain_scale = 0.13F;  // Times the mesh's texture coordinates.

  // Replaces `albedo` where the mesh's `overlay_shares` say so, as a trail does the forest floor.
  std::shared_ptr<const Texture> overlay;

  bool glass = false;  // A lidar gets no return from it.
};

// Both sides of a triangle are seen and solid.
struct Mesh {
  std::vector<Eigen::Vector3f> positions;
  std::vector<Eigen::Vector3f> normals;  // One per position, or none for flat faces.
  std::vector<Eigen::Vector2f> uvs;      // One per position, or none.
  std::vector<std::array<uint32_t, 3>> triangles;
  Material material;
  std::vector<float> overlay_shares;  // One per position, from 0 to 1, or none.
};

// Objects that share a shape share its memory and its build time.
using Shape = std::vector<Mesh>;

enum class Kind {
  kGround,
  kBuilding,
  kTree,
  kVehicle,
  kWall,
  kPole,
  kBox,
  kStairs,
  kRail,
  kCeiling,
  kOther,
};

const char* name_of(Kind kind);

struct Object {
  std::string name;
  Kind kind = Kind::kOther;
  std::shared_ptr<const Shape> shape;
  Eigen::Affine3f X_WO = Eigen::Affine3f::Identity();  // It may scale.
  bool visible = true;
  bool solid = true;
};

struct World {
  std::string name;
  std::vector<Object> objects;  // An object's id is its index.
  Light light;
};

Eigen::AlignedBox3d bounds_of(const Object& object);

}  // namespace whimbrel
