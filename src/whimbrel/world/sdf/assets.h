#pragma once

// Turns libsdformat's geometry and materials into ours.

#include <map>
#include <memory>
#include <optional>
#include <sdf/Geometry.hh>
#include <sdf/Material.hh>
#include <string>

#include "whimbrel/world/sdf/material_script.h"
#include "whimbrel/world/sdf/mesh_file.h"
#include "whimbrel/world/sdf/staging.h"
#include "whimbrel/world/shapes.h"

namespace whimbrel {

inline Point to_point(const gz::math::Vector3d& v) { return Vec3(v.X(), v.Y(), v.Z()).cast<float>(); }
inline Colour to_colour(const gz::math::Color& colour) { return {colour.R(), colour.G(), colour.B()}; }

// Whether the file has this child, which libsdformat may otherwise have filled in with its default.
inline bool is_written(const sdf::ElementPtr& parent, const std::string& child) {
  const sdf::ElementPtr element = parent ? parent->FindElement(child) : nullptr;
  return element && element->GetExplicitlySetInFile();
}

// Reads each file once, and gives things that look the same one shared shape.
class Assets {
 public:
  explicit Assets(const Staging& staging) : staging_(staging) {}

  // `material` may be null. Null for <empty/>. A mesh's <scale> is left to the caller.
  std::shared_ptr<const Shape> shape(const sdf::Geometry& geometry, const sdf::Material* material);

  // FILE:LINE, for messages.
  std::string place(const sdf::ElementPtr& element) const;

 private:
  struct Paint {
    Material material;
    Eigen::Array2f repeats = Eigen::Array2f::Ones();
  };

  std::optional<Paint> paint_of(const sdf::Material& material);
  std::optional<Paint> script_paint(const sdf::ElementPtr& script);
  Shape primitive(const sdf::Geometry& geometry) const;
  Shape mesh(const sdf::Mesh& mesh, const fs::path& file);
  Shape heightmap(const sdf::Heightmap& heightmap);

  std::vector<fs::path> places(const std::string& uri, const sdf::ElementPtr& element) const;
  fs::path find(const std::string& what, const std::string& uri, const sdf::ElementPtr& element) const;

  const Staging& staging_;
  TextureFiles textures_;
  std::map<fs::path, std::vector<MeshPart>> mesh_files_;
  std::map<std::string, std::optional<Paint>> script_paints_;
  std::map<std::string, std::shared_ptr<const Shape>> shapes_;
};

}  // namespace whimbrel
