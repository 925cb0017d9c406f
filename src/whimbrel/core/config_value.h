#pragma once

#include <string>
#include <utility>
#include <vector>

#include "whimbrel/core/config.h"

namespace whimbrel {

// Unlike a YAML node, a value remembers its file, so errors stay exact after files are merged.
struct Config::Value {
  enum class Kind { kScalar, kList, kMap };
  using Pointer = std::shared_ptr<const Value>;

  Kind kind = Kind::kMap;
  std::string file;
  int line = 1;
  std::string scalar;
  std::vector<std::pair<std::string, Pointer>> children;  // A list's keys are empty.

  std::string place() const { return file + ":" + std::to_string(line); }
  Pointer find(const std::string& key) const;
};

}  // namespace whimbrel
