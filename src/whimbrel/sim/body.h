#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "whimbrel/sim/fleet.h"
#include "whimbrel/sim/wind.h"
#include "whimbrel/world/scene.h"

namespace whimbrel {

struct Collision {
  int object = 0;  // The index in `World::objects`.
  Vec3 point_W;
  double time_s = 0;
};

struct TrackPoint {
  double time_s = 0;
  Pose X_WB;
  Vec3 velocity_W;
};

// One multirotor in a world: dynamics, wind, ground contact and collisions. Everything here is ground truth.
// Standing on a surface or landing gently on it is no collision. After a collision the body stays put.
class Body {
 public:
  // A start within a few decimetres of the surface, or under the ground, stands there with stopped rotors.
  // Any other hovers, trimmed for the wind. Only the start's position and yaw count.
  Body(std::shared_ptr<const Scene> scene, const Pose& start, const Airframe& airframe,
       const WindOptions& wind, Random random);

  // Advances by at most 10 ms, with each rotor commanded to a share of its top speed.
  void step(double step_s, std::span<const double> rotor_speeds);

  // The same, with the rotors commanded by the built-in attitude controller.
  void step(double step_s, const AttitudeCommand& target);

  void shelter(double wind_share) { wind_.shelter(wind_share); }

  double time_s() const { return time_s_; }
  const BodyState& state() const { return state_; }
  const Vec3& wind_W() const { return wind_.velocity_W(); }
  bool on_ground() const { return on_ground_; }
  double thrust_over_weight() const;

  // What a perfect accelerometer read over the last step: (0, 0, +g) when level, hovering or standing.
  const Vec3& specific_force_B() const { return specific_force_B_; }

  // Along the body's -z from its origin; +infinity if nothing is that near.
  double range_down_m(double max_distance_m) const;

  const std::optional<Collision>& collision() const { return collision_; }

  // 50 rows a second from time zero, and one at the collision, which is the last.
  const std::vector<TrackPoint>& track() const { return track_; }

  const Scene& scene() const { return *scene_; }
  const Airframe& airframe() const { return airframe_; }

 private:
  void trim();
  void advance(double step_s);
  void move(double step_s);
  bool near_something(double travel_m);
  std::optional<Hit> footing(double travel_m) const;
  std::optional<Hit> first_touch(const Pose& from, const Pose& to) const;

  std::shared_ptr<const Scene> scene_;
  Airframe airframe_;
  Fleet fleet_;
  Wind wind_;

  double time_s_ = 0;
  BodyState state_;
  Vec3 specific_force_B_;
  Vec3 unfelt_velocity_W_ = Vec3::Zero();
  bool on_ground_ = false;
  double ground_z_m_ = 0;  // Under the start.
  double free_travel_m_ = 0;
  std::optional<Collision> collision_;
  std::vector<TrackPoint> track_;
};

}  // namespace whimbrel
