#pragma once

#include <string>

#include "whimbrel/world/generate.h"

namespace whimbrel {

// Training and evaluation draw from streams with different keys, so no seed gives both the same world.
Random training_stream(uint64_t seed, int index);
Random evaluation_stream(uint64_t seed, int index);

// Read once, however many worlds use them.
const Photos& photos_in(const std::vector<std::string>& folders);

bool is_generated(const std::string& world);

// What `--world` names: a kind of generated world, drawn from `stream`, or an SDF file.
World open_world(const std::string& world, const Random& stream, const Photos& photos = {});

}  // namespace whimbrel
