#pragma once

#include "whimbrel/lab/takeoff/task.h"
#include "whimbrel/sim/wind.h"

namespace whimbrel::takeoff {

// ArduPilot eases its attitude target towards each command at a limited angular acceleration. A policy that
// has never met this swings ever wider on it.
class Easing {
 public:
  Easing(double time_constant_s, double most_rad_s2)
      : time_constant_s_(time_constant_s), most_rad_s2_(most_rad_s2) {}

  // The attitude that makes a loop of this gain follow the eased target. Headings are near zero.
  Quat follow(const Quat& commanded, double step_s, double attitude_gain_per_s);

 private:
  double time_constant_s_;
  double most_rad_s2_;
  Vec2 tilt_rad_ = Vec2::Zero();
  Vec2 rate_rad_s_ = Vec2::Zero();
};

// All that differs from one training episode to the next.
struct Conditions {
  Airframe airframe;
  Wind wind;
  SensorNoise noise = precise_sensors();
  double attitude_gain_per_s = kAttitudeGainPerS;
  double delay_s = 0;  // From a decision to the autopilot.
  std::optional<Easing> easing;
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
