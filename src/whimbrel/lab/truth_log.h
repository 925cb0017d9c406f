#pragma once

#include <fstream>

#include "whimbrel/core/files.h"
#include "whimbrel/sim/body.h"

namespace whimbrel {

// What only a simulation knows, written for the live view: the world's meshes, then the true path and the
// wind. docs/live-view.md has the format.
class TruthLog {
 public:
  explicit TruthLog(fs::path file) : path_(std::move(file)) {}

  // The first call makes the file. Throws JobError if it cannot be written.
  void add(const Body& body);

 private:
  fs::path path_;
  std::ofstream file_;
};

}  // namespace whimbrel
