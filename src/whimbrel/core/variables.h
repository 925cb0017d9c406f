#pragma once

#include <cstdlib>
#include <string>

#include "whimbrel/core/files.h"

namespace whimbrel {

// The first of these environment variables that is set.
inline std::string variable(std::initializer_list<const char*> names, const std::string& otherwise = "") {
  for (const char* name : names) {
    if (const char* value = secure_getenv(name); value != nullptr && *value != '\0') return value;
  }
  return otherwise;
}

inline fs::path user_cache() { return variable({"XDG_CACHE_HOME"}, variable({"HOME"}, ".") + "/.cache"); }

}  // namespace whimbrel
