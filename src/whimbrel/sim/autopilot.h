#pragma once

#include "whimbrel/core/command.h"
#include "whimbrel/core/observation.h"
#include "whimbrel/sim/airframe.h"

namespace whimbrel {

struct AutopilotOptions {
  struct Gains {
    double position_per_s;
    double velocity_per_s;
    double integral_per_s2;
    double derivative;
  };
  Gains horizontal = {1.5, 4, 3, 0.25};
  Gains vertical = {2, 6, 5, 0};
  double derivative_filter_s = 0.03;
  double observer_per_s = 0;  // The bandwidth of a disturbance observer; zero for none.

  double max_tilt_rad = radians(40);
  double max_speed_m_s = 12;
  double max_climb_m_s = 5;
  double max_descent_m_s = 4;
  double max_acceleration_m_s2 = 5;
  double max_yaw_rate_rad_s = radians(120);
};

// The built-in autopilot's outer loops: position and velocity. `Fleet::control_attitude` has the inner ones.
// It follows a point that moves at the commanded velocity, so wind does not push it off its line.
class Autopilot {
 public:
  Autopilot(const Airframe& airframe, const AutopilotOptions& options);

  // Takes over without a jolt from whatever gave this attitude and thrust.
  void reset(const Estimate& estimate, const AttitudeCommand& current);

  AttitudeCommand update(const Estimate& estimate, const VelocityCommand& command, double step_s);

 private:
  Vec3 move_reference(const Estimate& estimate, const VelocityCommand& command, double step_s);
  Vec3 drag_W(const Estimate& estimate) const;
  Vec3 limited(const Vec3& thrust_W) const;

  AutopilotOptions options_;
  double top_thrust_m_s2_;
  double lag_s_;
  double rotor_drag_per_s_;
  double body_drag_per_m_;

  Vec3 reference_W_ = Vec3::Zero();
  Vec3 planned_velocity_W_ = Vec3::Zero();
  Vec3 reference_velocity_W_ = Vec3::Zero();
  double yaw_rad_ = 0;
  Vec3 integral_W_ = Vec3::Zero();
  Vec3 earlier_velocity_W_ = Vec3::Zero();
  Vec3 acceleration_error_W_ = Vec3::Zero();
  Vec3 disturbance_W_ = Vec3::Zero();
  double thrust_m_s2_ = 0;  // What the motors give by now, going by their lag.
};

// The attitude, at this heading, and the thrust that give this specific force.
AttitudeCommand attitude_for(const Vec3& thrust_W_m_s2, double yaw_rad);

}  // namespace whimbrel
