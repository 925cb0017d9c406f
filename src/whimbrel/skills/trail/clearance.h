#pragma once

// What keeps the vehicle off the ground, off what lies or hangs across the trail, and off trunks.

#include <vector>

#include "whimbrel/core/observation.h"
#include "whimbrel/skills/trail/sight.h"

namespace whimbrel::trail {

class HeightHold {
 public:
  explicit HeightHold(double cruise_m) : cruise_m_(cruise_m) {}

  // `sight` is null if no new frame has come.
  void update(const Observation& observation, const Sight* sight, double step_s);

  // Goes low for the next few metres, as if a branch had been seen.
  void duck();

  // Whether an echo is what the cone's edge would get from the ground, or from a branch or log being passed.
  bool explains(const Range& range) const;

  double ground_z_m() const { return ground_z_m_; }
  double wanted_z_m() const { return ground_z_m_ + (crossing_left_m_ > 0 ? crossing_height_m_ : cruise_m_); }
  double slope() const { return slope_; }

 private:
  void watch_for_crossings(const Sight& sight);

  double cruise_m_;
  bool started_ = false;
  double ground_z_m_ = 0;
  double slope_ = 0;
  double branch_belief_ = 0;
  double log_belief_ = 0;
  double crossing_height_m_ = 0;
  double crossing_left_m_ = 0;  // A branch or log leaves the view before it is passed.
};

// Echoes of the forward range sensor or, on a vehicle without one, of the network's depth map. They are kept
// for a while, since a trunk that is a little aside leaves the cone before it leaves the vehicle's way.
class Veto {
 public:
  void hear(const Range& range, const HeightHold& height);
  void see(const Sight& sight, double time_s);

  // For when the vehicle is off the trail, where trunks stand close.
  void remember_longer(bool longer) { kept_s_ = longer ? 15 : 1; }

  // How far the vehicle can go on this heading.
  double clear_m(const Vec3& p_WB, double yaw_rad, double time_s);

 private:
  struct Echo {
    Vec3 point_W;
    double until_s;
  };

  void add(const Vec3& from_W, double yaw_rad, double distance_m, double time_s);

  std::vector<Echo> echoes_;
  double last_ping_s_ = -1;
  double kept_s_ = 1;
};

}  // namespace whimbrel::trail
