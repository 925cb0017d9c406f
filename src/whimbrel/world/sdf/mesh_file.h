#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "whimbrel/world/world.h"

namespace whimbrel {

// Reads each image once. One that is missing or unreadable gives a warning and no texture.
class TextureFiles {
 public:
  // Sets the material's texture from the first of `places` that exists. With `alpha_cuts`, a texture that has
  // clear parts cuts the material out; without, alpha is ignored.
  void paint(Material& material, const std::string& name, const std::vector<fs::path>& places,
             bool alpha_cuts);

 private:
  std::map<std::pair<fs::path, bool>, Material> painted_;
};

struct MeshPart {
  std::set<std::string> names;  // Those by which <submesh> may pick it.
  Mesh mesh;
};

// COLLADA, OBJ, STL, glTF and whatever else Assimp reads, in metres. As in Gazebo, the file's z is up
// whatever axis it declares, since models are posed to suit that. `folders` is for `places_for`.
std::vector<MeshPart> read_mesh_file(const fs::path& file, const std::vector<fs::path>& folders,
                                     TextureFiles& textures);

}  // namespace whimbrel
