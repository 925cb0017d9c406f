#pragma once

// ONNX Runtime's header is slow to compile, so this one stays inside the folder.

#include <onnxruntime_cxx_api.h>

#include "whimbrel/core/files.h"
#include "whimbrel/infer/model_info.h"

namespace whimbrel {

// It runs on the calling thread.
Ort::Session open_session(const fs::path& path);

Metadata metadata_of(const Ort::Session& session);

}  // namespace whimbrel
