#pragma once

#include <optional>

#include "whimbrel/skills/altitude/gap.h"
#include "whimbrel/skills/altitude/memory.h"

namespace whimbrel::altitude {

// Steers round obstacles at a steady height, by changing lanes beside the route.
class Sidestepper {
 public:
  // Opens in the memory any gap that has been measured as wide enough.
  void survey(const DepthBands& bands, const Pinhole& lens, const Pose& X_RC, Memory& memory);

  // The level velocity in the route's frame, or nothing if the way round is shut or too long.
  std::optional<Vec2> steer(const Memory& memory, const Vec3& p_RB, double speed_m_s, double standoff_m);

  // Whether something low, which a small climb would clear, lies just ahead.
  static bool low_thing_ahead(const Memory& memory);

 private:
  // Open for `wanted_m`, near the vehicle and the route, and with room on both sides.
  std::optional<int> best_lane(const Memory& memory, double wanted_m, bool rejoining) const;
  std::optional<Vec2> search(const Memory& memory, const Vec3& p_RB, double speed_m_s, double own_run_m);

  GapSurveyor surveyor_;
  double passing_at_m_ = -1e9;
  bool searching_ = false;
  bool in_gap_ = false;
  int times_open_ = 0;
  int times_shut_ = 0;
  int search_side_ = -1;  // Like the study, it tries the right first.
  bool tried_both_sides_ = false;
};

}  // namespace whimbrel::altitude
