#pragma once

#include "whimbrel/core/files.h"
#include "whimbrel/world/world.h"

namespace whimbrel {

// Writes FOLDER/world.sdf, with OBJ meshes and PBR albedo maps beside it, for Gazebo and `load_sdf`.
// SDF has no place for stains, glass, lit windows, clouds or panoramas. Returns the world file.
fs::path export_sdf(const World& world, const fs::path& folder);

}  // namespace whimbrel
