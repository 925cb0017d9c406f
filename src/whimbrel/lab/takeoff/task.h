#pragma once

// What training and evaluation of the take-off share.

#include <optional>

#include "whimbrel/sim/estimator.h"
#include "whimbrel/skills/takeoff/options.h"

namespace whimbrel::takeoff {

constexpr double kStudyGustMS = 10.73;  // 24 mph.

// The study's gust, or the strongest that this vehicle can stand still in if that is less.
double usual_gust_m_s(const Airframe& airframe);

// An estimate that drifts by centimetres, as with RTK or optical flow. With a plain satellite fix, the
// estimate's own drift would be several times the wind's.
SensorNoise precise_sensors();

// What is measured of one take-off.
struct Episode {
  // `step_s` has passed since the last call.
  void watch(double step_s, const Pose& X_WB, const Vec3& goal_W);

  bool held() const { return longest_hold_s >= kHoldS - 1e-6; }

  double time_s = 0;
  double peak_drift_m = 0;  // From the vertical through the goal.
  double hold_s = 0;
  double longest_hold_s = 0;
  std::optional<double> arrival_s;  // When it first came within the goal's radius.
  Pose last;                        // Its position is from the goal.
};

}  // namespace whimbrel::takeoff
