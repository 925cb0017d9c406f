#pragma once

// Ogre 1 material scripts, which is how Gazebo classic names textures.

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "whimbrel/world/light.h"

namespace whimbrel {

struct ScriptMaterial {
  std::optional<Colour> diffuse;
  std::optional<Colour> ambient;
  std::string texture;                                    // A file's name, or empty.
  Eigen::Array2f texture_scale = Eigen::Array2f::Ones();  // 0.1 repeats the texture ten times.
  bool cut_out = false;
};

using ScriptMaterials = std::map<std::string, ScriptMaterial>;

// Adds the script's materials, each from its first technique and that technique's first texture.
// They may inherit from those already there. What is not understood is passed over.
void parse_material_script(std::string_view text, ScriptMaterials& materials);

// A plain colour for Gazebo/Grey, Gazebo/Bricks and the like, whose script comes only with Gazebo classic.
std::optional<Colour> stock_colour(const std::string& name);

}  // namespace whimbrel
