#pragma once

#include "whimbrel/world/world.h"

struct aiMesh;

namespace whimbrel {

// Assimp's triangles, with vertices that are alike made one. Its own step for that takes ten times the
// memory. Normals or texture coordinates are left out if any is unusable. Throws InputError, naming `file`,
// if a vertex is missing or not finite.
Mesh weld(const aiMesh& source, bool with_normals, const fs::path& file);

}  // namespace whimbrel
