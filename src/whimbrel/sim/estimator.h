#pragma once

#include "whimbrel/core/observation.h"
#include "whimbrel/core/random.h"
#include "whimbrel/sim/fleet.h"

namespace whimbrel {

// Standard deviations. The default is a small drone's filter with a good satellite fix.
struct SensorNoise {
  double position_m = 0.01;
  double velocity_m_s = 0.03;
  double rate_rad_s = 0.01;
  double tilt_rad = radians(0.3);  // Wanders over seconds.
  double range_m = 0.02;

  // These start at zero and wander over about a minute.
  double horizontal_drift_m = 0.3;
  double vertical_drift_m = 0.2;
  double yaw_drift_rad = radians(1);

  // The errors of dead reckoning, which add up without bound. Each rate wanders over half a minute.
  double distance_share = 0;  // Of the way flown.
  double creep_m_s = 0;       // Half of each acts on the height.
  double turn_share = 0;      // Of the angle turned.
  double yaw_creep_rad_s = 0;

  // No satellites and no compass: optical flow, a barometer and a gyroscope.
  static SensorNoise indoors();

  // Zero gives perfect sensors.
  SensorNoise times(double factor) const;
};

// Stands in for an autopilot's state estimator: the truth plus errors that wander.
class Estimator {
 public:
  Estimator(const SensorNoise& noise, Random random);

  // As when a fix is lost or found. The error so far stays, so the estimate does not jump.
  void set_noise(const SensorNoise& noise);

  void advance(double step_s);

  // Adds up the errors of dead reckoning. A filter holds still while the vehicle stands.
  void reckon(double step_s, const BodyState& truth, bool airborne);
  Estimate estimate(double time_s, const BodyState& truth) const;

  // The attitude that the body really has when the estimate reads `believed_q_WB`.
  Quat true_attitude(const Quat& believed_q_WB) const { return attitude_error_.conjugate() * believed_q_WB; }

 private:
  SensorNoise noise_;
  Random random_;
  Vec3 drift_W_ = Vec3::Zero();
  Vec3 position_error_W_ = Vec3::Zero();
  Vec3 velocity_error_W_ = Vec3::Zero();
  Vec3 rate_error_B_ = Vec3::Zero();
  Vec3 angle_error_W_ = Vec3::Zero();
  Quat attitude_error_ = Quat::Identity();

  // Of unit deviation. The last of each is about the vertical.
  Random reckoning_random_;
  Eigen::Vector4d scale_errors_;
  Eigen::Vector4d creeps_;
  Vec3 reckoned_velocity_error_W_ = Vec3::Zero();
  Vec3 reckoned_drift_W_ = Vec3::Zero();
  double reckoned_yaw_rad_ = 0;
};

}  // namespace whimbrel
