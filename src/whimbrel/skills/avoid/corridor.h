#pragma once

// The space in which the vehicle's centre may be. Its frame R has its origin under the target, x along the
// line from the start, and the world's z.

#include "whimbrel/skills/avoid/options.h"
#include "whimbrel/skills/skill.h"

namespace whimbrel::avoid {

class Corridor {
 public:
  Corridor(const Observation& first, const Goal& goal, const Options& options);

  // Follows the floor with the rangefinder, if there is one. Otherwise the floor is at z = 0.
  void update(const Observation& observation);

  const Pose& X_WR() const { return X_WR_; }
  double floor_m() const { return floor_m_; }
  Vec3 target_R() const { return {0, 0, cruise_m(0)}; }
  double cruise_m(double x_m) const;  // The height to fly at where nothing is in the way.
  Eigen::AlignedBox3d bounds_R() const;

 private:
  Options options_;
  Pose X_WR_;
  Vec3 start_R_;
  std::optional<double> target_m_;
  double floor_m_ = 0;
  std::optional<double> first_floor_m_;  // Once it has been measured.
  std::optional<double> below_m_;        // Whatever is under the vehicle now.
  std::optional<double> range_time_s_;
};

}  // namespace whimbrel::avoid
