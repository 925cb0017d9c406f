#pragma once

#include "whimbrel/data/dataset.h"

namespace whimbrel {

inline constexpr int kMostClasses = 10'000;

// The images of PARENT/CLASS/..., or of the IDSIA trail set's PARENT/SEQUENCE/.../CAMERA/... New classes are
// added to `classes`.
std::vector<Example> read_class_folders(const fs::path& parent, std::vector<std::string>& classes);

}  // namespace whimbrel
