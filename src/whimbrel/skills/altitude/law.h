#pragma once

#include <memory>

#include "whimbrel/infer/model.h"
#include "whimbrel/skills/altitude/options.h"
#include "whimbrel/skills/skill.h"

namespace whimbrel::altitude {

// What the network made of the newest frame.
struct Sight {
  Prediction prediction;
  float obstacle = 0;  // The probabilities of two of the three classes.
  float horizon = 0;
  Pinhole lens;
  Pose X_RC;                     // Of the camera whose view the network was shown.
  Quat q_CS = Quat::Identity();  // The real sensor in that camera.
  bool is_new = false;
};

// The vehicle in the route's frame (see route.h).
struct Situation {
  double time_s = 0;
  Pose X_RB;
  Vec3 velocity_R = Vec3::Zero();
  std::optional<Vec3> surface_R;  // Where the rangefinder's beam ends: on a surface, or at its full range.
  bool surface_met = false;
};

struct Move {
  Vec3 velocity_R = Vec3::Zero();
  double yaw_rad = 0;  // From the route's direction.
  Decision::State state = Decision::State::kFlying;
  std::string status;
};

class Law {
 public:
  Law() = default;
  Law(const Law&) = delete;
  Law& operator=(const Law&) = delete;
  virtual ~Law() = default;

  virtual Move move(const Sight& sight, const Situation& now) = 0;
};

std::unique_ptr<Law> make_class_law(const Goal& goal, const Options& options);
std::unique_ptr<Law> make_map_law(const Goal& goal, const Options& options);

}  // namespace whimbrel::altitude
