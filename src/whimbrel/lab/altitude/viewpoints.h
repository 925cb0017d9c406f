#pragma once

#include <optional>
#include <string>

#include "whimbrel/lab/altitude/obstacles.h"

namespace whimbrel::altitude {

struct ViewpointRules {
  double too_high_m = 20;
  double low_share = 0.1;          // Of views from near the ground, indoors and out.
  double tilt_rad = radians(35);   // The most roll and pitch.
  std::optional<double> roll_rad;  // Every view is rolled by just this, to the left or right.
};

struct Viewpoint {
  Vec3 position_W;
  Vec3 roll_pitch_yaw_rad;
  std::string name;  // "base", "middle", "top", "above", "cruise", "street", "indoors" or "high".

  Pose X_WC() const;
};

// A place where a vehicle could be, clear of everything.
Viewpoint draw_viewpoint(const Scene& scene, const Obstacles& obstacles, const ViewpointRules& rules,
                         Random random);

}  // namespace whimbrel::altitude
