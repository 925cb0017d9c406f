#pragma once

#include <string>

#include "whimbrel/lab/lab.h"

namespace whimbrel {

// For `collect --vehicle gz://MODEL`: Gazebo's own images of the world that `request` names.
CameraSource gazebo_camera_source(const std::string& url, const ScenarioRequest& request);

}  // namespace whimbrel
