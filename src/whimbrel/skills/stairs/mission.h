#pragma once

#include "whimbrel/skills/stairs/leads.h"
#include "whimbrel/skills/stairs/pilot.h"

namespace whimbrel::stairs {

// What to do next, from the take-off to the landing. Everything is in the map's frame.
class Mission {
 public:
  Mission(const Vec3& start_ground, const Goal& goal, const Options& options);

  void see(const Sweep& sweep, double ground_z_m);
  void see(const Look& look) { leads_.see(look, ground_.z()); }
  bool watching() const;
  void seek_landing();

  Decision step(double time_s, const Pose& X_MB);

 private:
  static constexpr double kHalfTurnRad = radians(185);  // It shows the lidar everything.

  enum class Stage {
    kFace,  // It holds its place and weaves: at the start, and before a lead.
    kSpin,
    kTravel,
    kSettle,
  };

  Map empty_map() const;
  bool on_target_floor() const { return !leads_.flight_ahead(ground_) && target_.is_on(ground_.z()); }
  bool has_looked_round() const {
    return looked_round_z_m_ && std::abs(*looked_round_z_m_ - ground_.z()) < 0.4;
  }
  Wish wish() const;

  void begin(Stage stage, double turn_rad = 0);
  void look_round();
  void watch_progress();
  void find_route();
  void arrive();
  std::string why_stuck() const;
  void retreat(std::string reason);
  Decision travel();
  Decision settle();
  std::string status() const;

  Options options_;
  Target target_;
  Vec3 start_ground_;
  Map map_;
  Leads leads_;
  Pilot pilot_;

  double time_s_ = 0;
  Vec3 position_ = Vec3::Zero();
  Vec3 ground_;  // Under the vehicle.

  Stage stage_ = Stage::kFace;
  Vec3 station_ = Vec3::Zero();  // Where it holds.
  double stage_s_ = 0;
  double until_turned_rad_ = 0;
  bool had_flight_ = false;  // When the stage began.
  std::optional<double> facing_rad_;
  std::optional<Vec3> faced_lead_;

  std::optional<Route> route_;
  double planned_s_ = 0;
  std::vector<Vec3> exhausted_;
  std::optional<double> looked_round_z_m_;
  int dead_ends_ = 0;

  double least_to_go_m_ = 1e9;
  double furthest_z_m_ = 0;
  double progress_s_ = 0;
  double flight_s_ = 0;  // Since when there has been a flight ahead.
  bool was_blocked_ = false;
  std::optional<std::string> failure_;  // Once set, it only looks for somewhere to land.
};

}  // namespace whimbrel::stairs
