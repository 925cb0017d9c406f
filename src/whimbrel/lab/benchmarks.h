#pragma once

// What `bench` times besides the bare physics and the camera. All is processor time on the calling thread.

#include <string>
#include <vector>

#include "whimbrel/lab/scenario.h"

namespace whimbrel {

// Seconds of flight for each second of work, with the autopilot, wind, sensors and ground contact. One
// vehicle follows velocities through a town; a batch takes off under the shipped policy, which is not timed.
double measure_one_vehicle_speedup(double duration_s);
double measure_batch_speedup(double duration_s);

// The seconds that each decision took on which the skill looked at a new frame, in ascending order.
// It flies whole flights, until `duration_s` has passed. Each frame is enlarged to `frame` beforehand.
std::vector<double> measure_decisions_s(const std::string& model, cv::Size frame, ScenarioRequest request,
                                        double duration_s);

}  // namespace whimbrel
