#pragma once

#include <optional>
#include <string>

#include "whimbrel/link/camera/frame_source.h"

namespace whimbrel::mavlink {

// Ground truth, for the record and the verdict. It never reaches a skill.
struct Truth {
  double time_s = 0;
  Pose X_WB;
  Vec3 velocity_W = Vec3::Zero();
  std::optional<std::string> collided_with;
};

// The world in which a software-in-the-loop autopilot flies. Its time, which is the autopilot's too, passes
// only in `advance_to`.
class Simulation : public FrameSource {
 public:
  // May overshoot by one step of the physics. Throws JobError if the autopilot has stopped.
  virtual void advance_to(double time_s) = 0;

  virtual Truth truth() const = 0;

  // `take` gives no pictures before this.
  virtual void start_camera(const Pinhole& lens, double frames_per_s) = 0;
};

}  // namespace whimbrel::mavlink
