#pragma once

#include "whimbrel/core/config.h"

namespace whimbrel {

// A YAML file in another tool's format, of which only `keys` are read. It may hold any others, except one
// that is a slip of the finger away from a missing one.
Config load_foreign_config(const fs::path& path, const std::vector<std::string>& keys);

// Whether the key is absent, or has nothing after its colon.
bool is_blank(const Config& value);

}  // namespace whimbrel
