#pragma once

#include "whimbrel/lab/takeoff/task.h"
#include "whimbrel/sim/wind.h"

namespace whimbrel::takeoff {

// All that differs from one training episode to the next.
struct Conditions {
  Airframe airframe;
  Wind wind;
  SensorNoise noise = precise_sensors();
  double attitude_gain_per_s = kAttitudeGainPerS;
  double delay_s = 0;  // From a decision to the autopilot.
  BodyState start;
  bool airborne = false;

  // A drill is a short episode in a hard spot. It does not count as a take-off.
  std::optional<double> drill_s;
};

constexpr double kLongestDelayS = 0.04;

// The vehicle as it is filed, on the ground in the study's gusts.
Conditions plain_conditions(const Airframe& airframe, double gust_m_s, Random random);

// Mass, inertia, thrust, lag, drag, delay, noise and the autopilot's stiffness all vary, and so does the
// wind.
Conditions varied_conditions(const Airframe& airframe, double gust_m_s, Random random);

}  // namespace whimbrel::takeoff
