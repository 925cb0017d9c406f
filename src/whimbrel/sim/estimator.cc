#include "whimbrel/sim/estimator.h"

#include <cmath>

namespace whimbrel {
namespace {

constexpr double kDriftS = 60;
constexpr double kCreepS = 30;
constexpr double kTiltS = 3;
constexpr double kJitterS = 0.1;

// A Gauss-Markov process. Uniform kicks are far cheaper than normal ones, and their sum is as good.
struct Wander {
  explicit Wander(double share_of_time_constant)
      : lost(share_of_time_constant / (1 + 0.5 * share_of_time_constant)),
        kick(std::sqrt(3 * lost * (2 - lost))) {}

  void operator()(double& value, double deviation, Random& random) const {
    value = (1 - lost) * value + deviation * kick * random.uniform(-1, 1);
  }

  double lost;
  double kick;
};

}  // namespace

SensorNoise SensorNoise::times(double factor) const {
  return {factor * position_m,       factor * velocity_m_s,  factor * rate_rad_s,
          factor * tilt_rad,         factor * range_m,       factor * horizontal_drift_m,
          factor * vertical_drift_m, factor * yaw_drift_rad, factor * distance_share,
          factor * creep_m_s,        factor * turn_share,    factor * yaw_creep_rad_s};
}

SensorNoise SensorNoise::indoors() {
  return {.horizontal_drift_m = 0,
          .vertical_drift_m = 0,
          .yaw_drift_rad = 0,
          .distance_share = 0.03,
          .creep_m_s = 0.01,
          .turn_share = 0.005,
          .yaw_creep_rad_s = radians(0.1)};
}

Estimator::Estimator(const SensorNoise& noise, Random random)
    : noise_(noise), random_(random), reckoning_random_(random.fork("reckoning")) {
  for (double& error : scale_errors_) error = reckoning_random_.normal();
  for (double& creep : creeps_) creep = reckoning_random_.normal();
}

void Estimator::set_noise(const SensorNoise& noise) {
  noise_ = noise;
  const Vec3 error_W = drift_W_ + reckoned_drift_W_;
  drift_W_ = noise.horizontal_drift_m > 0 ? error_W : Vec3::Zero();  // Only a fix draws it back.
  reckoned_drift_W_ = error_W - drift_W_;
}

void Estimator::reckon(double step_s, const BodyState& truth, bool airborne) {
  reckoned_velocity_error_W_.setZero();
  if (!airborne || noise_.distance_share + noise_.creep_m_s + noise_.turn_share + noise_.yaw_creep_rad_s == 0)
    return;
  const Wander wander(step_s / kCreepS);
  for (double& error : scale_errors_) wander(error, 1, reckoning_random_);
  for (double& creep : creeps_) wander(creep, 1, reckoning_random_);
  const Vec3& v_W = truth.velocity_W;
  const Vec3 own_W = noise_.distance_share * scale_errors_.head<3>().cwiseProduct(v_W) +
                     noise_.creep_m_s * creeps_.head<3>();
  // A wrong heading sends every later step the wrong way.
  reckoned_velocity_error_W_ =
      own_W.cwiseProduct(Vec3(1, 1, 0.5)) + from_roll_pitch_yaw(0, 0, reckoned_yaw_rad_) * v_W - v_W;
  reckoned_drift_W_ += step_s * reckoned_velocity_error_W_;
  reckoned_yaw_rad_ += step_s * (noise_.turn_share * scale_errors_.w() * truth.angular_velocity_B.z() +
                                 noise_.yaw_creep_rad_s * creeps_.w());
}

void Estimator::advance(double step_s) {
  const Wander drift(step_s / kDriftS);
  const Wander jitter(step_s / kJitterS);
  const Wander tilt(step_s / kTiltS);
  const Wander at_once(1);
  for (int axis = 0; axis < 3; ++axis) {
    const bool vertical = axis == 2;
    drift(drift_W_[axis], vertical ? noise_.vertical_drift_m : noise_.horizontal_drift_m, random_);
    jitter(position_error_W_[axis], noise_.position_m, random_);
    jitter(velocity_error_W_[axis], noise_.velocity_m_s, random_);
    at_once(rate_error_B_[axis], noise_.rate_rad_s, random_);
    (vertical ? drift : tilt)(angle_error_W_[axis], vertical ? noise_.yaw_drift_rad : noise_.tilt_rad,
                              random_);
  }
  const Vec3 half = 0.5 * angle_error_W_;
  attitude_error_ = Quat(1, half.x(), half.y(), half.z()).normalized();
  if (reckoned_yaw_rad_ != 0)
    attitude_error_ = Eigen::AngleAxisd(reckoned_yaw_rad_, Vec3::UnitZ()) * attitude_error_;
}

Estimate Estimator::estimate(double time_s, const BodyState& truth) const {
  return {time_s,
          {truth.X_WB.position + drift_W_ + reckoned_drift_W_ + position_error_W_,
           attitude_error_ * truth.X_WB.rotation},
          truth.velocity_W + velocity_error_W_ + reckoned_velocity_error_W_,
          truth.angular_velocity_B + rate_error_B_};
}

}  // namespace whimbrel
