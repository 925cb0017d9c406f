#pragma once

#include "whimbrel/core/command.h"
#include "whimbrel/skills/stairs/planner.h"

namespace whimbrel::stairs {

// Turns a route into smooth commands. The nose weaves from side to side, which sweeps the lidar's one plane
// over the walls and rails. Everything is in the map's frame.
class Pilot {
 public:
  Pilot(double speed_m_s, const Options& options)
      : speed_m_s_(speed_m_s), least_room_m_(least_room_m(options)) {}

  // Call it first at each decision.
  void update(double time_s, const Pose& X_MB);

  VelocityCommand follow(const Route& route, const Map& map);
  VelocityCommand hold(const Vec3& position, double yaw_rad, const Map& map);

  VelocityCommand sink_to(const Vec3& position, double yaw_rad);  // The floor may come near.

  // Headings for `hold`.
  double weave(double middle_rad);
  double spin() const;
  double yaw_rad() const { return yaw_rad_; }

  double turned_rad() const { return turned_rad_; }  // In all, either way.
  bool is_blocked(const Route& route, const Map& map) const;

 private:
  size_t nearest(const Route& route) const;
  Vec3 eased(const Vec3& velocity);
  Vec3 kept_clear(const Vec3& velocity, const Map& map) const;

  double speed_m_s_;
  double least_room_m_;
  std::optional<double> time_s_;
  double step_s_ = 0.1;
  Vec3 position_ = Vec3::Zero();
  double yaw_rad_ = 0;
  double turned_rad_ = 0;
  double side_ = 1;
  Vec3 velocity_ = Vec3::Zero();  // As last commanded.
};

}  // namespace whimbrel::stairs
