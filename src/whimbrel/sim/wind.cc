#include "whimbrel/sim/wind.h"

#include <algorithm>
#include <cmath>

namespace whimbrel {
namespace {

constexpr double kLongestGustS = 5;
constexpr double kLongestCalmS = 5;
constexpr double kLargestTurnRad = kPi / 2;
constexpr double kFootM = 0.3048;
constexpr double kLeastAirspeedMS = 1;  // Dryden's time constants divide by airspeed.

}  // namespace

Wind::Wind(const WindOptions& options, Random random)
    : options_(options), gust_random_(random.fork("gusts")), turbulence_random_(random.fork("turbulence")) {
  // The weather began long before the flight did.
  gust_direction_rad_ = gust_random_.uniform(-kPi, kPi);
  gust_age_s_ = gust_random_.uniform(10, 20);
  for (int axis = 0; axis < 3 && options.turbulence_m_s > 0; ++axis) {
    filtered_once_[axis] = turbulence_random_.normal();
    filtered_twice_[axis] = 0.5 * (filtered_once_[axis] + turbulence_random_.normal());
  }
  advance(0, 0, Vec3::Zero());
}

void Wind::advance(double step_s, double height_m, const Vec3& vehicle_velocity_W) {
  velocity_W_ = options_.steady_W;
  if (options_.gust_peak_m_s > 0) velocity_W_ += advance_gusts(step_s);
  if (options_.turbulence_m_s > 0) velocity_W_ += advance_turbulence(step_s, height_m, vehicle_velocity_W);
  velocity_W_ *= share_;
}

Vec3 Wind::advance_gusts(double step_s) {
  gust_age_s_ += step_s;
  while (gust_age_s_ >= gust_life_s_ + calm_s_) {
    gust_age_s_ -= gust_life_s_ + calm_s_;
    gust_life_s_ = gust_random_.uniform(0, kLongestGustS);
    calm_s_ = gust_random_.uniform(0, kLongestCalmS);
    gust_direction_rad_ += gust_random_.uniform(-kLargestTurnRad, kLargestTurnRad);
    gust_peak_W_ = gust_random_.uniform(0, options_.gust_peak_m_s) *
                   Vec3(std::cos(gust_direction_rad_), std::sin(gust_direction_rad_), 0);
  }
  if (gust_age_s_ >= gust_life_s_) return Vec3::Zero();
  return gust_peak_W_ * (1 - std::abs(2 * gust_age_s_ / gust_life_s_ - 1));
}

// MIL-F-8785C's low-altitude model.
Vec3 Wind::advance_turbulence(double step_s, double height_m, const Vec3& vehicle_velocity_W) {
  const double height_ft = std::clamp(height_m / kFootM, 10.0, 1000.0);
  const double k = 0.177 + 0.000823 * height_ft;
  const double widening = std::pow(k, -0.4);
  const double stretch = widening * widening * widening;
  const Eigen::Array3d length_m = height_ft * kFootM * Eigen::Array3d(stretch, stretch, 1);
  const double airspeed = std::max((vehicle_velocity_W - options_.steady_W).norm(), kLeastAirspeedMS);
  for (int axis = 0; axis < 3; ++axis) {
    const double kept = std::exp(-step_s * airspeed / length_m[axis]);
    filtered_twice_[axis] += (1 - kept) * (filtered_once_[axis] - filtered_twice_[axis]);
    filtered_once_[axis] =
        kept * filtered_once_[axis] + turbulence_random_.normal(0, std::sqrt(1 - kept * kept));
  }
  // Across the wind and up, the filter is (1 + sqrt(3) T s) / (1 + T s)^2, here in partial fractions.
  using std::numbers::sqrt2;
  using std::numbers::sqrt3;
  const Eigen::Array3d second_order = (sqrt3 * filtered_once_ + (1 - sqrt3) * filtered_twice_) / sqrt2;
  const Vec3 gust(widening * filtered_once_.x(), widening * second_order.y(), second_order.z());
  const Eigen::AngleAxisd heading(std::atan2(options_.steady_W.y(), options_.steady_W.x()), Vec3::UnitZ());
  return 0.1 * options_.turbulence_m_s * (heading * gust);
}

}  // namespace whimbrel
