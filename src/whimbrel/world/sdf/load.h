#pragma once

// Gazebo's SDF files as worlds. `model://` names resolve through GZ_SIM_RESOURCE_PATH and GAZEBO_MODEL_PATH,
// then beside the file that is being loaded. Nothing is downloaded. Whatever is missing or wrong is an
// InputError that names it and where it was looked for.

#include <string>
#include <vector>

#include "whimbrel/core/files.h"
#include "whimbrel/world/world.h"

namespace whimbrel {

// A world file, or a lone model's file or folder, which is then stood on a ground plane in daylight.
World load_sdf(const fs::path& path);

// The top-level models that a loaded world's objects belong to.
std::vector<std::string> sdf_model_names(const World& world);

// Whether `model://NAME` is on the resource path.
bool has_sdf_model(const std::string& name);

// The objects of `model://NAME` with its origin at X_WM, to be added to a world. One model gives several:
// the first is visible, and one that is only collision geometry is solid but not visible.
std::vector<Object> load_sdf_model(const std::string& name, const Pose& X_WM);

}  // namespace whimbrel
