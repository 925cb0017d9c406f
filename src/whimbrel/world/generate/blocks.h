#pragma once

// The look of a hand-written SDF world: untextured boxes, cylinders and balls on a plane, under a flat sky.

#include "whimbrel/core/random.h"
#include "whimbrel/world/world.h"

namespace whimbrel {

World generate_blocks(Random random);

// A sun, even ambient light, and a sky with neither clouds nor haze.
Light generate_plain_light(Random random);

}  // namespace whimbrel
