#pragma once

#include "whimbrel/world/world.h"

namespace whimbrel {

// SDF cannot blend two textures, so each mesh with an overlay is cut in two where its share is one half.
Object without_overlays(Object object);

}  // namespace whimbrel
