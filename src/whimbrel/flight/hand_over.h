#pragma once

#include <optional>

#include "whimbrel/flight/mission.h"

namespace whimbrel {

// Brings the vehicle to rest, at the height and heading that a leg begins with, so that its skill starts as
// it would after a launch. It sees nothing, so it only turns, climbs and descends.
class HandOver : public Skill {
 public:
  static constexpr double kSpeed_m_s = 1;

  HandOver(const Leg& next, bool indoors);

  Needs needs() const override { return {.decisions_per_s = 25, .indoors = indoors_}; }
  Decision decide(const Observation& observation) override;

 private:
  void choose_station(const Observation& observation);

  std::optional<double> start_z_m_;
  Vec2 face_W_;
  double least_height_m_;
  bool indoors_;

  std::optional<Vec3> station_W_;
  double yaw_rad_ = 0;
  double deadline_s_ = 0;
  double unsettled_s_ = 0;
};

}  // namespace whimbrel
