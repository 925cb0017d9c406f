#pragma once

#include "whimbrel/world/world.h"

namespace whimbrel {

// SDF does not say what a thing is, so this goes by its shape and the words in its name.
Kind guess_kind(const Object& object, bool is_plane, bool is_heightmap);

}  // namespace whimbrel
