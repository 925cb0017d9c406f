#pragma once

#include <array>
#include <limits>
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

// How users name a limit, on the command line and in a mission.
struct LimitKind {
  std::optional<double> Limits::* member;
  const char* option;
  const char* key;
  double low;
  double high;
  const char* help;
  double unit = 1;  // Turns what is typed into SI.
};
extern const std::array<LimitKind, 8> kLimitKinds;
constexpr double kMostBatteryPercent = 80;
constexpr double kNoRoom_m = 0.5;  // This near to a limit, the vehicle has reached it.

// Where a flight, or a leg of one, begins.
struct Departure {
  static Departure of(const Observation& start, const Needs& needs);

  Vec3 position_W = Vec3::Zero();
  double climb_m = 0;     // Before the skill flies.
  double ground_z_m = 0;  // What the ceiling and the floor count from.
  bool in_mid_flight = false;
};

// The limits of one flight or leg, all settled.
struct Envelope {
  enum class Owner { kFlight, kLeg, kMission };

  static Envelope plan(const Limits& limits, const Departure& departure, const Goal& goal, const Needs& needs,
                       bool simulated);

  // Also within what holds for a whole mission, which never widens a limit.
  Envelope within(const Limits& whole, const Vec3& mission_start_W) const;

  // Throws InputError, naming the owner's way to raise the limit, if the goal lies outside.
  void require_room_for(const Goal& goal, const Needs& needs, Owner owner = Owner::kFlight) const;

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
  Departure departure;
  double speed_m_s = 0;
  double climb_m_s = 0;
  double descent_m_s = 0;
  double tilt_rad = 0;
  double ceiling_z_m = 0;
  std::optional<double> floor_z_m;
  double distance_m = 0;
  double duration_s = 0;
  double battery_fraction = 0;

  // A second fence, round the start of the mission.
  Vec2 origin_W = Vec2::Zero();
  double range_m = std::numeric_limits<double>::infinity();
};

}  // namespace whimbrel
