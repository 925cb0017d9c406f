#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

#include "whimbrel/world/world.h"

namespace whimbrel {

// The name of a shape's mesh in its OBJ file.
std::string part_name(size_t index);

// Writes each mesh and texture once. A file is named after its content, so an earlier export to the same
// folder stays whole until its world.sdf is replaced. Addresses are relative to the folder.
class ExportedFiles {
 public:
  explicit ExportedFiles(fs::path folder) : folder_(std::move(folder)) {}

  struct Paint {
    Colour colour;
    std::string albedo_uri;  // Empty for a plain colour.
  };

  Paint paint(const Material& material);
  std::string mesh_uri(const std::shared_ptr<const Shape>& shape);

 private:
  std::string write(const std::string& subfolder, std::string_view bytes, const std::string& extension) const;

  fs::path folder_;
  std::map<std::shared_ptr<const Shape>, std::string> meshes_;
  std::map<std::tuple<const Texture*, bool, std::array<float, 3>>, std::string> textures_;
};

}  // namespace whimbrel
