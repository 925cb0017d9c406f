#pragma once

#include <optional>
#include <string>

#include "whimbrel/skills/skill.h"

namespace whimbrel {

// What the user allows. An empty limit is derived from the start and the goal: see docs/safety.md.
struct Limits {
  std::optional<double> speed_m_s;  // Over the ground.
  std::optional<double> climb_m_s;
  std::optional<double> descent_m_s;
  std::optional<double> tilt_rad;
  std::optional<double> ceiling_m;   // Above the take-off point, or above z = 0 for a start in the air.
  std::optional<double> floor_m;     // Below the same.
  std::optional<double> distance_m;  // From the start, over the ground.
  std::optional<double> duration_s;
  double battery_fraction = 0.2;  // Lands below this.
};

// The limits of one flight, all settled.
struct Envelope {
  // Throws InputError if the goal lies outside the limits.
  static Envelope plan(const Limits& limits, const Observation& start, const Goal& goal, const Needs& needs,
                       bool simulated);

  // The command, slowed along its own direction or tilted less, so that it keeps within the limits.
  Command restrain(const Command& command, const Estimate& estimate) const;

  // Whether the fence, the floor or the ceiling leaves nothing of this command.
  bool blocks(const Command& command, const Estimate& estimate) const;

  // Whether the vehicle is moving faster or leaning further than any restrained command would have it.
  bool exceeded_by(const Estimate& estimate) const;

  // Whether the vehicle is so far beyond one of them that it cannot be under control.
  bool escaped_by(const Estimate& estimate) const;

  // Such as "within 80 m of the start, below z = 120 m and under 3.8 m/s".
  std::string describe() const;

  bool simulated = false;
  bool indoors = false;
  Vec3 home_W = Vec3::Zero();
  double speed_m_s = 0;
  double climb_m_s = 0;
  double descent_m_s = 0;
  double tilt_rad = 0;
  double ceiling_z_m = 0;
  std::optional<double> floor_z_m;
  double distance_m = 0;
  double duration_s = 0;
  double battery_fraction = 0;
};

}  // namespace whimbrel
