#pragma once

#include <string>

#include "whimbrel/core/files.h"
#include "whimbrel/infer/model_info.h"

namespace whimbrel {

inline constexpr const char* kFormatKey = "whimbrel_format";
inline constexpr int kLargestInputSidePx = 4096;

// An ONNX file, looked over before ONNX Runtime sees it. That would say only that a newer file does not load,
// and would run NaN weights, which a ReLU or a rounding to bytes hides from the outputs.
struct ModelFile {
  // Throws InputError if it is too large, is cut short, or has weights that are not numbers.
  static ModelFile read(const fs::path& path);

  bool is_ours() const { return metadata.contains(kFormatKey); }

  std::string bytes;
  Metadata metadata;
};

[[noreturn]] void refuse_damaged_model(const fs::path& path, const std::string& detail);

}  // namespace whimbrel
