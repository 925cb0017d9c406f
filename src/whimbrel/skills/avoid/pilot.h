#pragma once

// The flying half of the skill: boxes in, command out. It knows nothing of models.

#include <optional>
#include <vector>

#include "whimbrel/skills/avoid/corridor.h"
#include "whimbrel/skills/avoid/second_look.h"
#include "whimbrel/skills/avoid/steering.h"
#include "whimbrel/skills/avoid/surfaces.h"
#include "whimbrel/skills/avoid/tracker.h"

namespace whimbrel::avoid {

// Tracks are in the corridor's frame.
class Pilot {
 public:
  Pilot(const Observation& first, const Goal& goal, const Options& options);

  // Takes in the observation's frame, once, with what was detected in it. Returns where each object is.
  std::vector<Placement> see(const Observation& observation, const std::vector<Detection>& detections);

  // It stops if no frame has been seen lately.
  Decision steer(const Observation& observation);

  const Corridor& corridor() const { return corridor_; }
  const std::vector<Track>& tracks() const { return tracker_.tracks(); }

 private:
  double share_in_view(const Vec3& direction_R) const;
  Decision look_again(const SecondLook::Step& step, const Steering& steering, const Vec3& p_R, double now_s);
  Decision command(const Vec3& wanted_R, double now_s, std::string status);

  Options options_;
  double cruise_m_s_;
  Corridor corridor_;
  Tracker tracker_;
  Surfaces surfaces_;
  SecondLook second_look_;
  std::optional<Camera> camera_;
  int frames_seen_ = 0;

  Vec3 velocity_R_ = Vec3::Zero();  // As last commanded.
  double yaw_rad_;
  double commanded_s_;
  double seen_s_;
  double nearest_m_;  // To the target, so far.
  double progress_s_;
};

}  // namespace whimbrel::avoid
