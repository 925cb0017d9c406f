#pragma once

#include <optional>
#include <string>

#include "whimbrel/skills/skill.h"

namespace whimbrel {

// How late a frame or a decision may be before the vehicle is stopped.
constexpr double kGrace_s = 0.15;

bool has_usable_pose(const Observation& observation);

// Says whether a skill can trust its sensors.
class SensorWatch {
 public:
  SensorWatch(const Needs& needs, bool simulated);

  // Call it with every observation. Returns the fault, if any, and drops readings that a skill can do without
  // if they are stale.
  std::optional<std::string> check(Observation& observation);

 private:
  std::optional<std::string> check_camera(const Observation& observation);

  bool needs_camera_;
  bool needs_lidar_;
  bool simulated_;
  double patience_s_;
  std::optional<Frame> first_alike_;  // The first of the latest run of identical images.
  double newest_frame_s_ = 0;
  double newest_frame_seen_s_ = 0;
  bool frozen_ = false;
  bool blind_ = false;
};

}  // namespace whimbrel
