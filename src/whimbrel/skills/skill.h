#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "whimbrel/core/command.h"
#include "whimbrel/core/detection.h"
#include "whimbrel/core/observation.h"

namespace whimbrel {

struct Goal {
  Vec2 target_W = Vec2::Zero();
  std::optional<double> target_height_m;  // The world's z. Empty lets the skill choose.
  double speed_m_s = 3;
  std::vector<Vec2> route_W;               // A rough map of the way there, if the user has one.
  std::optional<double> vehicle_radius_m;  // From its centre to its farthest rotor tip.
};

// What the flight must provide. It is checked before arming.
struct Needs {
  std::optional<Pinhole> camera;  // The model's view: frames arrive with this field of view and shape.
  double decisions_per_s = 10;
  double launch_height_m = 1;           // Zero if the skill lifts off by itself.
  double usual_speed_m_s = 3;           // The goal's speed if the user names none.
  std::optional<double> sight_range_m;  // A simulated camera must draw nothing beyond this.
  bool lidar = false;
  bool indoors = false;         // It flies near floors and ceilings, without satellites.
  double camera_pitch_rad = 0;  // How far below the nose the view should look.
  std::optional<double>
      largest_radius_m;         // Of a vehicle that it leaves room for. Empty if size is no matter.
  double landing_search_s = 0;  // How long it may take over `seek_landing`.
};

struct Decision {
  enum class State { kFlying, kArrived, kGaveUp };

  Command command;
  State state = State::kFlying;
  std::string status;  // A few words, such as "climbing", or the reason for giving up.
  std::vector<std::pair<std::string, float>> classes;  // For the log and the video.

  struct Sighting {
    std::string name;
    float score = 0;
    Box box;  // As shares of the frame's width and height.
  };
  std::vector<Sighting> boxes;  // Likewise.

  // The skill will not look at frames taken before this time, so a simulator need not draw them.
  double next_look_s = 0;
};

// Observation in, command out. One object flies one flight.
class Skill {
 public:
  Skill() = default;
  Skill(const Skill&) = delete;
  Skill& operator=(const Skill&) = delete;
  virtual ~Skill() = default;

  virtual Needs needs() const = 0;

  // The observation holds an estimate and, if the skill needs a camera, a frame, which may be the same as
  // last time. Calls come from one thread at a time, in the order of time.
  virtual Decision decide(const Observation& observation) = 0;

  // The flight must end soon. A skill that can find a better place for that than straight below flies there,
  // and gives up.
  virtual void seek_landing() {}
};

}  // namespace whimbrel
