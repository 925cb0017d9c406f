// Settles the limits before a flight, and checks its goal against them.

#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/flight/limits.h"

namespace whimbrel {
namespace {

// Beyond these, a real flight is more likely a typing mistake than a plan, so the user must name the limit.
struct RealCaps {
  double speed_m_s;
  double climb_m_s;
  double descent_m_s;
  double tilt_deg;
  double distance_m;
};
constexpr RealCaps kOutdoors{10, 5, 2.5, 45, 1000};
constexpr RealCaps kIndoors{3, 1.5, 1, 25, 150};

constexpr double kUsualCeiling_m = 120;
constexpr double kStorey_m = 4;  // Indoors, how far it may stray above and below the start and the target.
constexpr double kFenceMargin_m = 50;
constexpr double kIndoorFenceMargin_m = 30;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Heights {
  double bottom_z_m;
  double top_z_m;
};

Heights heights_of(const Departure& departure, const Goal& goal) {
  const double start_z_m = departure.position_W.z();
  const double target_z_m = goal.target_height_m.value_or(start_z_m);
  return {std::min(start_z_m, target_z_m), std::max(start_z_m + departure.climb_m, target_z_m)};
}

std::string name_limit(std::optional<double> Limits::* member, Envelope::Owner owner) {
  const LimitKind& kind = *std::ranges::find(kLimitKinds, member, &LimitKind::member);
  if (owner == Envelope::Owner::kFlight) return kind.option;
  if (owner == Envelope::Owner::kLeg) return fmt::format("{} in this leg's limits", kind.key);
  return fmt::format("{} in the whole mission's limits, or {}", kind.key, kind.option);
}

// A simulator can only show a collision, so there the user may try any vehicle.
void require_known_size(const Goal& goal, const Needs& needs) {
  if (!needs.largest_radius_m) return;
  if (!goal.vehicle_radius_m) {
    // Outdoors, a skill keeps the same distance whatever the size. Indoors, the size decides which gaps it
    // takes.
    if (!needs.indoors) return;
    throw InputError(
        "this skill must know the vehicle's size; give --radius, in metres from its centre to its farthest "
        "rotor tip");
  }
  if (*goal.vehicle_radius_m > *needs.largest_radius_m) {
    throw InputError(
        "the vehicle's radius is {} m, but this skill leaves room for {} m at most; fly a smaller one",
        *goal.vehicle_radius_m, *needs.largest_radius_m);
  }
}

}  // namespace

const std::array<LimitKind, 8> kLimitKinds = {{
    {&Limits::speed_m_s, "--max-speed", "max_speed_m_s", 0.1, 50, "Limit on ground speed, m/s"},
    {&Limits::climb_m_s, "--max-climb", "max_climb_m_s", 0.1, 30, "Limit on climbing, m/s"},
    {&Limits::descent_m_s, "--max-descent", "max_descent_m_s", 0.1, 30, "Limit on descending, m/s"},
    {&Limits::tilt_rad, "--max-tilt", "max_tilt_deg", 5, 80, "Limit on commanded tilt, degrees", radians(1)},
    {&Limits::ceiling_m, "--ceiling", "ceiling_m", 2, 5000, "Limit on height above the take-off point, m"},
    {&Limits::floor_m, "--floor", "floor_m", 0.5, 5000, "Limit on depth below the take-off point, m"},
    {&Limits::distance_m, "--max-distance", "max_distance_m", 2, 1e5, "Limit on distance from the start, m"},
    {&Limits::duration_s, "--max-time", "max_time_s", 0.1, 1e5, "Limit on the flight's length, s"},
}};

Departure Departure::of(const Observation& start, const Needs& needs) {
  const Vec3& p_W = start.estimate->X_WB.position;
  return start.airborne ? Departure{p_W} : Departure{p_W, needs.launch_height_m, p_W.z()};
}

Envelope Envelope::plan(const Limits& limits, const Departure& departure, const Goal& goal,
                        const Needs& needs, bool simulated) {
  const double ground_z_m = departure.ground_z_m;
  const auto [bottom_z_m, top_z_m] = heights_of(departure, goal);
  const double target_m = (goal.target_W - departure.position_W.head<2>()).norm();
  const double path_m = target_m + std::abs(top_z_m - ground_z_m);
  const auto if_real = [&](double cap) { return simulated ? kInfinity : cap; };
  const RealCaps& caps = needs.indoors ? kIndoors : kOutdoors;
  // One leg's height must not lift the next one's ceiling.
  const double first_z_m =
      departure.in_mid_flight ? ground_z_m : departure.position_W.z() + departure.climb_m;
  const double outdoor_ceiling_z_m =
      simulated ? top_z_m + kUsualCeiling_m : std::max(ground_z_m + kUsualCeiling_m, first_z_m + 5);
  const double usual_ceiling_z_m = needs.indoors ? top_z_m + kStorey_m : outdoor_ceiling_z_m;
  const double margin_m = needs.indoors ? kIndoorFenceMargin_m : kFenceMargin_m;

  Envelope envelope{
      .simulated = simulated,
      .indoors = needs.indoors,
      .departure = departure,
      .speed_m_s = limits.speed_m_s.value_or(std::clamp(1.25 * goal.speed_m_s, 2.0, if_real(caps.speed_m_s))),
      .climb_m_s =
          limits.climb_m_s.value_or(std::min(std::max(goal.speed_m_s, 4.0), if_real(caps.climb_m_s))),
      .descent_m_s =
          limits.descent_m_s.value_or(simulated ? std::max(goal.speed_m_s, 4.0) : caps.descent_m_s),
      .tilt_rad = limits.tilt_rad.value_or(radians(simulated ? 60 : caps.tilt_deg)),
      .ceiling_z_m = limits.ceiling_m ? ground_z_m + *limits.ceiling_m : usual_ceiling_z_m,
      .distance_m = limits.distance_m.value_or(std::min(target_m + margin_m, if_real(caps.distance_m))),
      .duration_s = limits.duration_s.value_or(300 + 5 * path_m / goal.speed_m_s),
      .battery_fraction = limits.battery_fraction};
  if (needs.indoors) envelope.floor_z_m = bottom_z_m - kStorey_m;
  if (limits.floor_m) envelope.floor_z_m = ground_z_m - *limits.floor_m;
  return envelope;
}

Envelope Envelope::within(const Limits& whole, const Vec3& mission_start_W) const {
  Envelope tight = *this;
  const auto lower = [](double& limit, std::optional<double> other) {
    limit = std::min(limit, other.value_or(kInfinity));
  };
  lower(tight.speed_m_s, whole.speed_m_s);
  lower(tight.climb_m_s, whole.climb_m_s);
  lower(tight.descent_m_s, whole.descent_m_s);
  lower(tight.tilt_rad, whole.tilt_rad);
  lower(tight.duration_s, whole.duration_s);
  lower(tight.ceiling_z_m, departure.ground_z_m + whole.ceiling_m.value_or(kInfinity));
  if (whole.floor_m)
    tight.floor_z_m = std::max(floor_z_m.value_or(-kInfinity), departure.ground_z_m - *whole.floor_m);
  tight.battery_fraction = whole.battery_fraction;
  tight.origin_W = mission_start_W.head<2>();
  tight.range_m = whole.distance_m.value_or(simulated ? kInfinity : kOutdoors.distance_m);
  return tight;
}

void Envelope::require_room_for(const Goal& goal, const Needs& needs, Owner owner) const {
  if (!simulated) require_known_size(goal, needs);
  const double ground_z_m = departure.ground_z_m;
  // People who know autopilots are used to a z that points down. Only a skill that sees the floor with a
  // lidar has any business below the take-off point.
  if (!simulated && !needs.lidar && goal.target_height_m.value_or(kInfinity) < ground_z_m + kNoRoom_m) {
    throw InputError(
        "the target's height, {} m, is not above the take-off point; z is up, so give a greater one, or just "
        "X,Y",
        *goal.target_height_m);
  }
  const auto require = [&](const char* what, double asked, double limit, const char* unit, auto member) {
    if (asked <= limit) return;
    throw InputError("{} is {:.1f} {}, but the limit allows {:.1f} {}; change it, or raise {}", what, asked,
                     unit, limit, unit, name_limit(member, owner));
  };
  const auto [bottom_z_m, top_z_m] = heights_of(departure, goal);
  const double target_m = (goal.target_W - departure.position_W.head<2>()).norm();
  require("the speed", goal.speed_m_s, speed_m_s, "m/s", &Limits::speed_m_s);
  require("the distance from the vehicle to the target", target_m, distance_m - 2 * kNoRoom_m, "m",
          &Limits::distance_m);
  require("the distance from the mission's start to the target", (goal.target_W - origin_W).norm(),
          range_m - 2 * kNoRoom_m, "m", &Limits::distance_m);
  require("the height of the start or the target", top_z_m - ground_z_m,
          ceiling_z_m - ground_z_m - 2 * kNoRoom_m, "m", &Limits::ceiling_m);
  require("the depth of the start or the target", ground_z_m - bottom_z_m,
          ground_z_m - floor_z_m.value_or(-kInfinity) - kNoRoom_m, "m", &Limits::floor_m);
  // A single flight may be cut short on purpose, but a leg that is cut short ends its mission.
  if (owner != Owner::kFlight) {
    require("the least time to the target", target_m / goal.speed_m_s, duration_s, "s", &Limits::duration_s);
  }
}

}  // namespace whimbrel
