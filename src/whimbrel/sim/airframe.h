#pragma once

#include <string>
#include <vector>

#include "whimbrel/core/frames.h"

namespace whimbrel {

constexpr int kMaxRotors = 8;
constexpr double kAirDensity = 1.2;
constexpr double kLeastThrustOverWeight = 1.1;

// Rotors lie in the plane of the centre of mass and push along the body's z.
struct Rotor {
  Vec2 position_B = Vec2::Zero();
  int spin = 1;  // +1 is anticlockwise seen from above.
};

// How a motor's drive (its PWM duty, from 0 to 1) and the battery set its steady speed.
struct ThrottleCurve {
  double exponent = 1;
  double battery_v = 0;  // The voltage at which full drive gives the top speed. Zero if unknown.
  double battery_exponent = 1;
  double cold_boost = 0;  // Motors that have just started turn faster by this share.

  // As a share of the top speed, with warm motors at `battery_v`.
  double speed(double drive) const;

  // Multiplies that speed at another voltage, and this long after the motors started.
  double vigour(double volts, double running_s) const;
};

// A multirotor, as a vehicle file describes it.
struct Airframe {
  std::string name;
  double mass_kg = 0;
  Vec3 inertia_kg_m2 = Vec3::Zero();

  // The shipped files list them in the order of ArduPilot's and PX4's quad X: front right, back left,
  // front left, back right.
  std::vector<Rotor> rotors;
  double rotor_radius_m = 0;
  double rotor_inertia_kg_m2 = 0;
  double thrust_n_per_rad2_s2 = 0;
  double torque_over_thrust_m = 0;
  double top_speed_rad_s = 0;
  double lag_up_s = 0;
  double lag_down_s = 0;
  ThrottleCurve throttle;

  double rotor_drag_kg_per_rad = 0;  // Times each rotor's speed and the airspeed in the rotor plane.
  double side_drag_area_m2 = 0;      // Area times drag coefficient.
  double top_drag_area_m2 = 0;

  double leg_m = 0;          // The centre of mass stands this high.
  double rangefinder_m = 0;  // The reach of the downward rangefinder; zero if there is none.

  // The same shape and accelerations at another mass.
  Airframe with_mass(double new_mass_kg) const;

  double top_thrust_over_weight() const;
  double hover_speed() const;  // As a share of the top speed.
  double reach_m() const;      // From the centre to the farthest rotor tip.

  // In level flight, drag slows it by hover_drag_per_s() * airspeed + side_drag_per_m() * airspeed^2.
  double hover_drag_per_s() const;
  double side_drag_per_m() const { return 0.5 * kAirDensity * side_drag_area_m2 / mass_kg; }

  // Each rotor's thrust (N) from the total thrust (N) and the torques about x, y and z (N m).
  Eigen::MatrixX4d mixer() const;
};

// A shipped name ("iris", "x500", "crazyflie") or a file. Throws InputError if it could not fly.
Airframe load_airframe(const std::string& name_or_path);

// The text of a vehicle file.
std::string to_yaml(const Airframe& airframe);

}  // namespace whimbrel
