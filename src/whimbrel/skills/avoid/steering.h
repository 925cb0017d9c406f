#pragma once

// The way to go from here: the cheapest path to the target, in metres with a surcharge for danger.

#include <vector>

#include "whimbrel/skills/avoid/corridor.h"
#include "whimbrel/skills/avoid/hazards.h"
#include "whimbrel/skills/braking.h"

namespace whimbrel::avoid {

inline constexpr Braking kBraking{2.5};

// Both arguments must outlive it.
class Steering {
 public:
  // One that is `stuck` takes a long way round rather than a place where it would have to stop.
  Steering(const Hazards& hazards, const Corridor& corridor, bool stuck);

  // The end of the best straight leg from `p_R`. Turning away from `velocity_R` costs a little.
  Vec3 aim_R(const Vec3& p_R, const Vec3& velocity_R, double yaw_rad) const;

  // The speed along a unit direction from which it can slow in time for each danger there.
  double safe_speed_m_s(const Vec3& p_R, const Vec3& direction_R, double within_m, double cruise_m_s) const;

 private:
  void spread_from_target(const Corridor& corridor);
  // Lowers the costs at one x to what these steps give, and says whether any fell.
  bool relax(int x, std::span<const std::array<int, 3>> steps);
  double leg_cost(const Vec3& from_R, const Vec3& to_R) const;

  const Hazards& hazards_;
  const Grid& grid_;
  Vec3 target_R_;
  std::vector<float> cost_per_m_;
  std::vector<float> cost_to_go_;
  Eigen::ArrayXf least_;  // Room for `relax` to work in.
};

}  // namespace whimbrel::avoid
