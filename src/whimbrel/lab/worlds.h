#pragma once

#include <string>

#include "whimbrel/world/generate.h"
#include "whimbrel/world/scene.h"

namespace whimbrel {

// Training and evaluation draw from streams with different keys, so no seed gives both the same world.
Random training_stream(uint64_t seed, int index);
Random evaluation_stream(uint64_t seed, int index);

// Read once, however many worlds use them.
const Photos& photos_in(const std::vector<std::string>& folders);

bool is_generated(const std::string& world);

// What `--world` names: a kind of generated world, drawn from `stream`, or an SDF file.
World open_world(const std::string& world, const Random& stream, const Photos& photos = {});

// The same, ready for rays. A file is read once for as long as anyone holds its scene.
std::shared_ptr<const Scene> open_scene(const std::string& world, const Random& stream,
                                        const Photos& photos = {});

// The scene of an SDF file, or null for anything else.
std::shared_ptr<const Scene> hold_if_file(const std::string& world);

inline constexpr int kLongestViewSide = 8192;

// The world of a seed's first evaluation flight. A `light` replaces its own, and is set up for a camera at
// X_WC.
World open_world_to_view(const std::string& world, uint64_t seed, const std::string& light,
                         const std::vector<std::string>& textures, const Pose& X_WC);

}  // namespace whimbrel
