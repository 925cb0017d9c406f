#include "whimbrel/sim/autopilot.h"

#include <algorithm>
#include <cmath>

namespace whimbrel {
namespace {

constexpr double kLeashM = 0.75;  // The reference waits for a vehicle that cannot keep up.
constexpr double kPlanLagS = 0.12;
constexpr double kTiltLagS = 0.16;
constexpr double kLeastThrustMS2 = 0.3 * kGravity;
constexpr double kThrustReserve = 0.92;  // The rest is for steering.

Vec3 capped(Vec3 vector, double horizontal, double down, double up) {
  const double length = vector.head<2>().norm();
  if (length > horizontal) vector.head<2>() *= horizontal / length;
  vector.z() = std::clamp(vector.z(), -down, up);
  return vector;
}

double smoothing(double step_s, double lag_s) { return step_s / (lag_s + 0.5 * step_s); }

}  // namespace

AttitudeCommand attitude_for(const Vec3& thrust_W_m_s2, double yaw_rad) {
  Eigen::Matrix3d R_WB;
  R_WB.col(2) = thrust_W_m_s2.normalized();
  R_WB.col(0) = Vec3(-std::sin(yaw_rad), std::cos(yaw_rad), 0).cross(R_WB.col(2)).normalized();
  R_WB.col(1) = R_WB.col(2).cross(R_WB.col(0));
  return {Quat(R_WB), thrust_W_m_s2.norm() / kGravity};
}

Autopilot::Autopilot(const Airframe& airframe, const AutopilotOptions& options)
    : options_(options),
      top_thrust_m_s2_(kThrustReserve * airframe.top_thrust_over_weight() * kGravity),
      lag_s_(0.5 * (airframe.lag_up_s + airframe.lag_down_s)),
      rotor_drag_per_s_(airframe.hover_drag_per_s()),
      body_drag_per_m_(airframe.side_drag_per_m()) {}

void Autopilot::reset(const Estimate& estimate, const AttitudeCommand& current) {
  reference_W_ = estimate.X_WB.position;
  planned_velocity_W_ = reference_velocity_W_ = earlier_velocity_W_ = estimate.velocity_W;
  yaw_rad_ = yaw_of(estimate.X_WB.rotation);
  thrust_m_s2_ = current.thrust_over_weight * kGravity;
  integral_W_ = current.q_WB * Vec3(0, 0, thrust_m_s2_) - Vec3(0, 0, kGravity) + drag_W(estimate);
  acceleration_error_W_ = disturbance_W_ = Vec3::Zero();
}

AttitudeCommand Autopilot::update(const Estimate& estimate, const VelocityCommand& command, double step_s) {
  const auto gain = [&](double AutopilotOptions::Gains::* which) {
    return Vec3(options_.horizontal.*which, options_.horizontal.*which, options_.vertical.*which);
  };
  using Gains = AutopilotOptions::Gains;
  const Vec3 earlier_reference_W = reference_velocity_W_;
  const Vec3 wanted_acceleration_W = move_reference(estimate, command, step_s);
  const Vec3 acceleration_W = (estimate.velocity_W - earlier_velocity_W_) / step_s;
  earlier_velocity_W_ = estimate.velocity_W;
  acceleration_error_W_ +=
      smoothing(step_s, options_.derivative_filter_s) *
      ((reference_velocity_W_ - earlier_reference_W) / step_s - acceleration_W - acceleration_error_W_);
  const Vec3 still_air_W = drag_W(estimate) - Vec3(0, 0, kGravity);
  if (options_.observer_per_s > 0) {
    const Vec3 unexplained_W =
        acceleration_W - estimate.X_WB.rotation * Vec3(0, 0, thrust_m_s2_) - still_air_W;
    disturbance_W_ += smoothing(step_s, 1 / options_.observer_per_s) * (unexplained_W - disturbance_W_);
  }

  const Vec3 velocity_error_W =
      reference_velocity_W_ - estimate.velocity_W +
      gain(&Gains::position_per_s).cwiseProduct(reference_W_ - estimate.X_WB.position);
  const Vec3 wanted_W = wanted_acceleration_W - still_air_W - disturbance_W_ + integral_W_ +
                        gain(&Gains::velocity_per_s).cwiseProduct(velocity_error_W) +
                        gain(&Gains::derivative).cwiseProduct(acceleration_error_W_);
  const Vec3 thrust_W = limited(wanted_W);
  // What the limits cut off unwinds the integral.
  const Vec3 cut_W = 2 * (wanted_W - thrust_W).cwiseQuotient(gain(&Gains::velocity_per_s));
  integral_W_ += step_s * gain(&Gains::integral_per_s2).cwiseProduct(velocity_error_W - cut_W);

  // Thrust answers faster than tilt does, so it keeps the height at the tilt that the vehicle has now.
  const double upright = std::max((estimate.X_WB.rotation * Vec3::UnitZ()).z(), 0.5);
  const double thrust_m_s2 = std::min(thrust_W.z() / upright, top_thrust_m_s2_);
  thrust_m_s2_ += smoothing(step_s, lag_s_) * (thrust_m_s2 - thrust_m_s2_);
  return {attitude_for(thrust_W, yaw_rad_).q_WB, thrust_m_s2 / kGravity};
}

Vec3 Autopilot::move_reference(const Estimate& estimate, const VelocityCommand& command, double step_s) {
  const double most = options_.max_acceleration_m_s2;
  const Vec3 velocity_W =
      capped(command.velocity_W, options_.max_speed_m_s, options_.max_descent_m_s, options_.max_climb_m_s);
  const Vec3 acceleration_W = capped((velocity_W - planned_velocity_W_) / kPlanLagS, most, most,
                                     std::min(most, 0.8 * (top_thrust_m_s2_ - kGravity) + 0.1));
  planned_velocity_W_ += step_s * acceleration_W;
  // Tilting takes time. A reference that did not wait for it would have to be chased, and overshot.
  reference_velocity_W_ += smoothing(step_s, kTiltLagS) * (planned_velocity_W_ - reference_velocity_W_);
  reference_velocity_W_.z() = planned_velocity_W_.z();
  const Vec3 ahead_W = reference_W_ + step_s * reference_velocity_W_ - estimate.X_WB.position;
  reference_W_ = estimate.X_WB.position + capped(ahead_W, kLeashM, kLeashM, kLeashM);
  if (command.yaw_rad) {
    const double turn_rad = options_.max_yaw_rate_rad_s * step_s;
    yaw_rad_ += std::clamp(wrap_angle(*command.yaw_rad - yaw_rad_), -turn_rad, turn_rad);
  }
  return acceleration_W;
}

// The acceleration that still air would give a vehicle that moves with the reference.
Vec3 Autopilot::drag_W(const Estimate& estimate) const {
  const Vec3 up = estimate.X_WB.rotation * Vec3::UnitZ();
  const Vec3& velocity_W = reference_velocity_W_;
  return -rotor_drag_per_s_ * (velocity_W - up * up.dot(velocity_W)) -
         body_drag_per_m_ * velocity_W.norm() * velocity_W;
}

// Height comes before position.
Vec3 Autopilot::limited(const Vec3& thrust_W) const {
  const double up = std::clamp(thrust_W.z(), kLeastThrustMS2, 0.97 * top_thrust_m_s2_);
  const double spare = std::sqrt(top_thrust_m_s2_ * top_thrust_m_s2_ - up * up);
  return capped(thrust_W, std::min(spare, up * std::tan(options_.max_tilt_rad)), -up, up);
}

}  // namespace whimbrel
