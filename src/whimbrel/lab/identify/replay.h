#pragma once

// Feeds a log's motor commands to the simulator's own dynamics.

#include <span>
#include <vector>

#include "whimbrel/lab/identify/flight_log.h"

namespace whimbrel::identify {

// The specific force that each airframe would feel at each sample's measured attitude and velocity.
// The airframes share a rotor layout, and run side by side in SIMD lanes.
std::vector<Eigen::Matrix3Xd> predict_specific_force(std::span<const Airframe> airframes,
                                                     const FlightLog& log);

// The distances between predicted and measured positions, half a second after each of many starts.
struct OpenLoopErrors {
  std::vector<double> with_measured_attitude_m;
  std::vector<double> from_motors_alone_m;
  std::vector<double> at_constant_velocity_m;  // What no model at all would give.
};

void add_open_loop_errors(const Airframe& airframe, const FlightLog& log, OpenLoopErrors& errors);

}  // namespace whimbrel::identify
