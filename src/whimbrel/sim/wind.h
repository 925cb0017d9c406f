#pragma once

#include "whimbrel/core/frames.h"
#include "whimbrel/core/random.h"

namespace whimbrel {

// The three parts add up. The default is still air.
struct WindOptions {
  Vec3 steady_W = Vec3::Zero();
  double turbulence_m_s = 0;  // Dryden turbulence, as strong as in a wind of this speed at 20 feet.
  double gust_peak_m_s = 0;   // The take-off study's gusts, each with a random peak up to this.
};

// What `--wind` means.
inline WindOptions wind_with_peak(double peak_m_s) { return {.gust_peak_m_s = peak_m_s}; }

// The air that one vehicle meets.
class Wind {
 public:
  Wind(const WindOptions& options, Random random);

  const Vec3& velocity_W() const { return velocity_W_; }

  // From the next step on, only this share of the wind reaches the vehicle.
  void shelter(double share) { share_ = share; }

  // Turbulence depends on the vehicle's height above the ground and on its speed through the air.
  void advance(double step_s, double height_m, const Vec3& vehicle_velocity_W);

 private:
  Vec3 advance_gusts(double step_s);
  Vec3 advance_turbulence(double step_s, double height_m, const Vec3& vehicle_velocity_W);

  WindOptions options_;
  Random gust_random_;
  Random turbulence_random_;
  Vec3 velocity_W_ = Vec3::Zero();
  double share_ = 1;

  double gust_age_s_ = 0;
  double gust_life_s_ = 0;
  double calm_s_ = 0;
  double gust_direction_rad_ = 0;
  Vec3 gust_peak_W_ = Vec3::Zero();

  // White noise after one and after two first-order filters: along the wind, across it and up.
  Eigen::Array3d filtered_once_ = Eigen::Array3d::Zero();
  Eigen::Array3d filtered_twice_ = Eigen::Array3d::Zero();
};

}  // namespace whimbrel
