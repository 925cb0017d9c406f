#pragma once

#include "whimbrel/data/boxes/formats.h"

namespace whimbrel {

// Which images a YOLO data set has, and what its classes are called.
struct YoloIndex {
  // See read_yolo.
  static YoloIndex read(const FileTree& tree, const fs::path& file);

  std::array<std::vector<fs::path>, 3> images;  // By split.
  std::vector<std::string> names;               // Empty if no file gives them.
};

}  // namespace whimbrel
