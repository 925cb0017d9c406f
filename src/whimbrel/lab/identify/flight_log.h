#pragma once

#include <string>
#include <vector>

#include "whimbrel/core/config.h"
#include "whimbrel/sim/fleet.h"

namespace whimbrel::identify {

// Which columns of a log hold what, and in which units.
struct Columns {
  static Columns nanobench();
  static Columns parse(const Config& config);

  std::string time;
  std::vector<std::string> position;
  std::vector<std::string> quaternion;  // In the order w, x, y, z.
  std::vector<std::string> accelerometer;
  std::vector<std::string> motors;
  std::vector<std::string> velocity;  // If there is none, it comes from the positions.
  std::vector<std::string> battery;   // One column, or none.

  double time_unit_s = 1;
  double accelerometer_unit_m_s2 = 1;
  double motor_off = 0;
  double motor_full = 1;
  bool north_east_down = false;
};

struct Sample {
  double time_s = 0;
  BodyState state;
  Vec3 specific_force_B = Vec3::Zero();
  std::vector<double> drives;  // From 0 to 1.
  double volts = 0;            // Smoothed; zero if the log has none.
  double running_s = 0;        // Since the motors started.
  bool in_flight = false;      // Only these are fitted and scored.
};

struct FlightLog {
  std::string name;
  std::vector<Sample> samples;
};

// Throws InputError if the log holds no flight, or its units cannot be those that `columns` names.
FlightLog read_flight_log(const fs::path& path, const Columns& columns);

}  // namespace whimbrel::identify
