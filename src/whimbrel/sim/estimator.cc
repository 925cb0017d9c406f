#include "whimbrel/sim/estimator.h"

#include <cmath>

namespace whimbrel {
namespace {

constexpr double kDriftS = 60;
constexpr double kTiltS = 3;
constexpr double kJitterS = 0.1;

// A Gauss-Markov process. Uniform kicks are far cheaper than normal ones, and their sum is as good.
double wander(double value, double deviation, double share_of_time_constant, Random& random) {
  const double lost = share_of_time_constant / (1 + 0.5 * share_of_time_constant);
  return (1 - lost) * value + deviation * std::sqrt(3 * lost * (2 - lost)) * random.uniform(-1, 1);
}

}  // namespace

SensorNoise SensorNoise::times(double factor) const {
  return {factor * position_m,       factor * velocity_m_s, factor * rate_rad_s,
          factor * tilt_rad,         factor * range_m,      factor * horizontal_drift_m,
          factor * vertical_drift_m, factor * yaw_drift_rad};
}

void Estimator::advance(double step_s) {
  for (int axis = 0; axis < 3; ++axis) {
    const bool vertical = axis == 2;
    const auto move = [&](Vec3& error, double deviation, double time_constant_s) {
      error[axis] = wander(error[axis], deviation, step_s / time_constant_s, random_);
    };
    move(drift_W_, vertical ? noise_.vertical_drift_m : noise_.horizontal_drift_m, kDriftS);
    move(position_error_W_, noise_.position_m, kJitterS);
    move(velocity_error_W_, noise_.velocity_m_s, kJitterS);
    move(rate_error_B_, noise_.rate_rad_s, step_s);
    move(angle_error_W_, vertical ? noise_.yaw_drift_rad : noise_.tilt_rad, vertical ? kDriftS : kTiltS);
  }
  const Vec3 half = 0.5 * angle_error_W_;
  attitude_error_ = Quat(1, half.x(), half.y(), half.z()).normalized();
}

Estimate Estimator::estimate(double time_s, const BodyState& truth) const {
  return {time_s,
          {truth.X_WB.position + drift_W_ + position_error_W_, attitude_error_ * truth.X_WB.rotation},
          truth.velocity_W + velocity_error_W_,
          truth.angular_velocity_B + rate_error_B_};
}

}  // namespace whimbrel
