#pragma once

// Forests with a winding trail. docs/trail.md describes what they hold.

#include "whimbrel/world/generate.h"
#include "whimbrel/world/generate/forest/trail_map.h"
#include "whimbrel/world/generate/props.h"

namespace whimbrel {

constexpr const char* kForest = "forest";  // Its name for `--world`.

struct ForestOptions {
  // The trail starts here, on this heading, and never turns more than 80 degrees from it. The forest reaches
  // about 32 m to each side of its trails. Its hills come down to this height at its rim and the trail's
  // ends.
  Place start;
  double length_m = 300;   // Along the trail.
  bool open_ends = false;  // Nothing grows behind the start or beyond the end, so one can fly in and out.
  bool misleading_forks =
      false;              // Otherwise the right way at each fork is the one that points nearer the end.
  bool plain = false;     // Like a hand-written SDF world: flat colours, few trees and sharp corners.
  double spacing_m = 45;  // The mean distance between logs or low branches; twice that between forks.
};

// Adds a forest to a world whose ground is level and clear there.
TrailMap add_forest(World& world, const ForestOptions& options, const Random& random,
                    const Photos& photos = {});

struct Forest {
  World world;
  TrailMap map;
};

// A world of nothing else, by day.
Forest generate_forest(const ForestOptions& options, const Random& random, const Photos& photos = {});

// One of `light_kinds()` as it is under trees: the shade is deeper and the fog thicker.
Light generate_forest_light(const std::string& kind, const Vec3& from_W, const Vec3& to_W, Random random,
                            const Photos& photos = {});

}  // namespace whimbrel
