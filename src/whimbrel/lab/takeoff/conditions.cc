#include "whimbrel/lab/takeoff/conditions.h"

#include <algorithm>

namespace whimbrel::takeoff {
namespace {

void vary(Airframe& airframe, Random& random) {
  // A vehicle with little thrust to spare must still be able to climb.
  const double spread = std::min(0.1, (1 / airframe.hover_speed() - 1) / 3);
  airframe.mass_kg *= 1 + random.uniform(-spread, spread);
  airframe.thrust_n_per_rad2_s2 *= 1 + random.uniform(-spread, spread);
  airframe.inertia_kg_m2 *= random.uniform(0.8, 1.4);
  const double lag = random.log_uniform(0.7, 2.5);
  airframe.lag_up_s *= lag;
  airframe.lag_down_s *= lag;
  airframe.rotor_drag_kg_per_rad *= random.uniform(0.4, 1.3);
  airframe.side_drag_area_m2 *= random.uniform(0.6, 1.3);
}

// Knocked off its course at any height, as when it takes over from a pilot or from the supervisor.
BodyState upset(Random& random) {
  const auto vector = [&](double size) {
    return Vec3(Vec3::NullaryExpr([&] { return random.uniform(-size, size); }));
  };
  const Vec3 angles = vector(0.3);
  const Vec3 offset = vector(0.6);
  return {{Vec3(offset.x(), offset.y(), random.uniform(2, kGoalHeightM + 3)),
           from_roll_pitch_yaw(angles.x(), angles.y(), angles.z())},
          vector(1.2),
          vector(1)};
}

}  // namespace

Quat Easing::follow(const Quat& commanded, double step_s, double attitude_gain_per_s) {
  const Eigen::Array2d error = 2 * commanded.vec().head<2>() - tilt_rad_;
  const double linear_rad = most_rad_s2_ * time_constant_s_ * time_constant_s_;
  const Eigen::Array2d stoppable = (most_rad_s2_ * (2 * error.abs() - linear_rad).max(linear_rad)).sqrt();
  const Vec2 wanted = (error / time_constant_s_).min(stoppable).max(-stoppable);
  rate_rad_s_ += (wanted - rate_rad_s_).cwiseMin(most_rad_s2_ * step_s).cwiseMax(-most_rad_s2_ * step_s);
  const Vec2 half = 0.5 * (tilt_rad_ + rate_rad_s_ / attitude_gain_per_s);
  tilt_rad_ += step_s * rate_rad_s_;
  return Quat(std::sqrt(std::max(1 - half.squaredNorm(), 0.1)), half.x(), half.y(), 0).normalized();
}

Conditions plain_conditions(const Airframe& airframe, double gust_m_s, Random random) {
  return {.airframe = airframe,
          .wind = Wind(wind_with_peak(gust_m_s), random.fork("wind")),
          .start = {{Vec3(0, 0, airframe.leg_m)}}};
}

Conditions varied_conditions(const Airframe& airframe, double gust_m_s, Random random) {
  Conditions conditions = plain_conditions(airframe, gust_m_s, random);
  vary(conditions.airframe, random);
  conditions.noise = conditions.noise.times(random.uniform(0.3, 1.3));
  conditions.attitude_gain_per_s = random.uniform(5, 8);
  conditions.delay_s = random.uniform(0, kLongestDelayS);
  if (random.chance(0.4)) {
    const double time_constant_s = random.uniform(0.12, 0.18);
    conditions.easing = Easing(time_constant_s, random.uniform(11, 22));
  }
  if (random.chance(0.35)) return conditions;

  // Lifting off into a strong wind, and the strongest gusts, decide the drift, yet they are rare.
  conditions.drill_s = random.uniform(1, 2.5);
  const double direction_rad = random.uniform(-kPi, kPi);
  const double steady_m_s = random.chance(0.4) ? random.uniform(0, 0.8 * gust_m_s) : 0;
  const WindOptions wind{.steady_W = steady_m_s * Vec3(std::cos(direction_rad), std::sin(direction_rad), 0),
                         .turbulence_m_s = random.chance(0.3) ? steady_m_s : 0,
                         .gust_peak_m_s = 1.2 * gust_m_s - steady_m_s};
  for (int attempt = 0; attempt < 8; ++attempt) {
    conditions.wind = Wind(wind, random.fork("wind", attempt));
    if (conditions.wind.velocity_W().norm() > 0.3 * gust_m_s) break;
  }
  conditions.airborne = random.chance(0.15);
  if (conditions.airborne) conditions.start = upset(random);
  return conditions;
}

}  // namespace whimbrel::takeoff
