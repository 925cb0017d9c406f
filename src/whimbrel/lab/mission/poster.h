#pragma once

#include <opencv2/core/mat.hpp>

#include "whimbrel/flight/log_entries.h"
#include "whimbrel/lab/mission/lab.h"

namespace whimbrel::mission {

// A BGR picture of a flight: the world with its true track and, below, a moment of each leg. That is the
// camera's view, drawn again more finely with the boxes that the model found, or the vehicle's surroundings
// if the leg uses no camera.
cv::Mat draw_poster(const Mission& mission, const Scenario& scenario, const MissionResult& result,
                    const std::vector<Estimate>& true_path, const LoggedFlight& log);

}  // namespace whimbrel::mission
