#pragma once

#include "whimbrel/skills/trail/sight.h"
#include "whimbrel/world/generate/forest/trail_map.h"

namespace whimbrel::trail {

// The truth about the trail for a camera on this heading.
class Labeller {
 public:
  explicit Labeller(const TrailMap& map);

  struct Labels {
    Class direction = kCentre;  // By whether the trail's heading is more than 15 degrees from the camera's.
    Values values;
  };

  Labels label(const Vec3& eye_W, double yaw_rad, double height_m) const;

 private:
  std::vector<Trail> routes_;  // The main trail, and each branch with the main trail that leads to it.
};

}  // namespace whimbrel::trail
