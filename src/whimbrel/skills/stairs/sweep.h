#pragma once

#include <deque>

#include "whimbrel/core/observation.h"

namespace whimbrel::stairs {

// A scan's returns as points, each placed from the pose at its own time.
struct Sweep {
  double time_s = 0;
  Vec3 origin;
  Vec2 heading;
  std::vector<Vec3> points;  // In the order of the beams.

  void move_by(const Pose& X_NO);  // From the old frame to a new one.
};

class Deskewer {
 public:
  void remember(const Estimate& estimate);

  // In the estimate's frame. Returns nearer than `own_radius_m` are the vehicle itself.
  Sweep place(const Scan& scan, double own_radius_m) const;

 private:
  Pose pose_at(double time_s) const;

  std::deque<Estimate> estimates_;
};

// A straight run of points.
struct Segment {
  Vec3 middle;
  Vec3 span;  // From one end to the other.
};

std::vector<Segment> long_segments(const Sweep& sweep);

}  // namespace whimbrel::stairs
