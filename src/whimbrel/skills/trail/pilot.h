#pragma once

#include "whimbrel/skills/trail/clearance.h"
#include "whimbrel/skills/trail/options.h"
#include "whimbrel/skills/trail/path_analysis.h"

namespace whimbrel::trail {

// The decision unit: what is seen and sensed in, a command out.
class Pilot {
 public:
  Pilot(const Goal& goal, const Options& options)
      : goal_(goal), use_range_(options.use_range), path_(goal), height_(options.height_m) {}

  // `sight` is null if no new frame has come.
  Decision decide(const Observation& observation, const Sight* sight);

 private:
  enum class Mode { kSearching, kFollowing, kRetreating, kProbing, kSidestepping };

  // Over the ground.
  struct Move {
    double course_rad = 0;
    double speed_m_s = 0;
    double yaw_rad = 0;
    const char* status = "";
    std::optional<double> z_m;  // Instead of the height hold's.
    Decision::State state = Decision::State::kFlying;
  };

  void sense(const Observation& observation, const Sight* sight);
  void believe(const Sight& sight);
  void enter(Mode mode);
  Move follow();
  Move approach() const;
  Move search();
  Move turn_back();
  Move retreat();
  Move probe();
  Move sidestep();
  Move hover(double yaw_rad, const char* status) const { return {yaw_rad_, 0, yaw_rad, status}; }
  Move give_up(const char* reason) const {
    return {yaw_rad_, 0, yaw_rad_, reason, {}, Decision::State::kGaveUp};
  }
  bool looks_along(double yaw_rad, double dwell_s);
  void restrain(Move& move);

  Goal goal_;
  bool use_range_;
  PathAnalysis path_;
  HeightHold height_;
  Veto veto_;

  std::optional<double> time_s_;
  double step_s_ = 0;
  Vec3 p_WB_ = Vec3::Zero();
  double yaw_rad_ = 0;
  double speed_m_s_ = 0;  // As last commanded.
  bool has_range_ = false;

  std::optional<Way> way_;
  double doubt_m_ = 0;     // Grows with the distance flown unsure, and shrinks with that flown sure.
  double open_m_ = 10;     // Flown since the last near echo.
  bool searched_ = false;  // Since it was last sure.
  double confidence_ = 0;
  double pace_ = 1;

  Mode mode_ = Mode::kSearching;
  size_t look_ = 0;      // Which of the mode's headings it is looking along...
  double looked_s_ = 0;  // ...and for how long.
  double blocked_s_ = 0;
  double blocked_rad_ = 0;
  double detour_rad_ = 0;
  Vec2 blocked_at_W_ = Vec2::Constant(1e9);
  int blocks_here_ = 0;
};

}  // namespace whimbrel::trail
