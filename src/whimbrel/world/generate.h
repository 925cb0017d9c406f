#pragma once

#include <memory>
#include <string>
#include <vector>

#include "whimbrel/core/files.h"
#include "whimbrel/core/random.h"
#include "whimbrel/world/world.h"

namespace whimbrel {

// A user's own pictures, to be mixed in with the procedural ones.
struct Photos {
  std::vector<std::shared_ptr<const Texture>> textures;
  std::vector<std::shared_ptr<const Texture>> panoramas;
};

// Searches the folders and those below them. HDR files, and images twice as wide as tall, are panoramas.
Photos load_photos(const std::vector<fs::path>& folders);

// "town", "suburb", "airfield", "island" and "grassland".
const std::vector<std::string>& world_kinds();

// Obstacles stand within this distance of the origin along each axis. The ground reaches the horizon.
constexpr double kWorldHalfSizeM = 70;

World generate_world(const std::string& kind, Random random, const Photos& photos = {});

// "day", "overcast", "dusk", "night", "fog" and "glare".
const std::vector<std::string>& light_kinds();

// Night puts lamps on the world's lamp posts. Glare shines a spotlight, or a low sun, back at a viewer at
// `from_W` who looks towards `to_W`.
Light generate_light(const std::string& kind, const World& world, const Vec3& from_W, const Vec3& to_W,
                     Random random, const Photos& photos = {});

}  // namespace whimbrel
