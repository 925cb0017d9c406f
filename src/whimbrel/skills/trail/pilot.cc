#include "whimbrel/skills/trail/pilot.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "whimbrel/skills/braking.h"

namespace whimbrel::trail {
namespace {

constexpr double kApproachM = 4;  // From here it flies straight to the target.
constexpr double kCoastM = 3;     // It follows a remembered way this far, and a doubtful one further.
constexpr double kStandoffM = 1;
constexpr double kLowestBackM =
    0.75;  // On a slope, the height of the track ahead may be under the ground here.
constexpr double kAsideM = 0.7;
constexpr Braking kBraking{4};
constexpr double kSpeedingUpMS2 = 1.6;
constexpr double kMostSurpriseRad = radians(18);  // One wild view must not swing the vehicle off the trail.
constexpr double kCarefulMS = 1.4;
constexpr double kMostWithoutRangeMS = 2;
constexpr std::array kSearchDeg = {0, 45, -45, 90, -90};
constexpr std::array kProbeDeg = {45, -45, 70, -70};

}  // namespace

Decision Pilot::decide(const Observation& observation, const Sight* sight) {
  sense(observation, sight);
  const bool near = (goal_.target_W - p_WB_.head<2>()).norm() < kApproachM;
  Move move = mode_ == Mode::kProbing        ? probe()
              : mode_ == Mode::kSidestepping ? sidestep()
              : near                         ? approach()
              : mode_ == Mode::kFollowing    ? follow()
              : mode_ == Mode::kSearching    ? search()
                                             : retreat();
  const double climb_m = move.z_m.value_or(height_.wanted_z_m()) - p_WB_.z();
  // A change of height is finished before what it is for is reached.
  move.speed_m_s *= std::clamp(1.5 - std::abs(climb_m), 0.3, 1.0);
  restrain(move);
  // Leaning hard would turn the camera and the range sensor to the ground.
  speed_m_s_ = move.speed_m_s = std::min(move.speed_m_s, speed_m_s_ + kSpeedingUpMS2 * step_s_);
  const Vec2 velocity_W = move.speed_m_s * direction_of(move.course_rad);
  const double slope = move.z_m ? 0 : height_.slope();
  const double climb_m_s = std::clamp(2.2 * climb_m, -1.3, 1.5) + slope * move.speed_m_s;
  return {VelocityCommand{{velocity_W.x(), velocity_W.y(), climb_m_s}, wrap_angle(move.yaw_rad)}, move.state,
          move.status};
}

void Pilot::sense(const Observation& observation, const Sight* sight) {
  step_s_ = std::min(observation.time_s - time_s_.value_or(observation.time_s), 0.5);
  time_s_ = observation.time_s;
  p_WB_ = observation.estimate->X_WB.position;
  yaw_rad_ = yaw_of(observation.estimate->X_WB.rotation);
  if (mode_ != Mode::kRetreating) path_.note_position(p_WB_);
  height_.update(observation, sight, step_s_);
  veto_.remember_longer(mode_ == Mode::kSidestepping);
  has_range_ = use_range_ && observation.range_forward;
  if (has_range_) veto_.hear(*observation.range_forward, height_);
  if (sight == nullptr) return;
  if (!has_range_) veto_.see(*sight, *time_s_);
  if (mode_ == Mode::kFollowing || mode_ == Mode::kSearching) believe(*sight);
}

// Blends the way that is seen into the one remembered. Confidence is the network's own, less what their
// disagreement takes.
void Pilot::believe(const Sight& sight) {
  const Vec2 eye_W = sight.eye_W.head<2>();
  std::optional<Way> seen = path_.choose(sight, mode_ == Mode::kFollowing ? 0.4 : 0.7);
  double confidence = seen ? sight.value(kOnTrail) : 0;
  if (seen && way_) {
    for (size_t ring = 0; ring < kRingsM.size(); ++ring) {
      const double expected_rad = bearing_along(*way_, eye_W, kRingsM.at(ring));
      const double surprise_rad = wrap_angle(yaw_towards(seen->at(ring + 1) - eye_W) - expected_rad);
      seen->at(ring + 1) =
          eye_W +
          kRingsM.at(ring) *
              direction_of(expected_rad + 0.6 * sight.value(kOnTrail) *
                                              std::clamp(surprise_rad, -kMostSurpriseRad, kMostSurpriseRad));
      if (ring == 0) confidence *= std::clamp(1.4 - std::abs(surprise_rad) / radians(25), 0.0, 1.0);
    }
  }
  confidence_ += 0.35 * (confidence - confidence_);
  pace_ += 0.35 * (sight.pace - pace_);
  if (!seen) return;
  way_ = seen;
  if (confidence_ > 0.6) mode_ = Mode::kFollowing;
}

void Pilot::enter(Mode mode) {
  mode_ = mode;
  look_ = 0;
  looked_s_ = blocked_s_ = 0;
  if (mode == Mode::kSearching) {
    way_.reset();
    confidence_ = 0;
  }
}

Pilot::Move Pilot::follow() {
  const Vec2 p_W = p_WB_.head<2>();
  doubt_m_ = std::max(0.0, doubt_m_ + std::max(speed_m_s_, 0.3) * step_s_ * (1 - confidence_ / 0.75));
  // Trails are open, so what has trunks close ahead may be none.
  open_m_ = veto_.clear_m(p_WB_, yaw_rad_, *time_s_) < 2 ? 0 : open_m_ + speed_m_s_ * step_s_;
  if (doubt_m_ == 0 && confidence_ > 0.85 && open_m_ > 3) {
    path_.note_sure_place();
    searched_ = false;
  }
  if (doubt_m_ > kCoastM) {
    doubt_m_ = 1;
    // A second search from here would only lead further into the woods.
    if (std::exchange(searched_, true)) return turn_back();
    enter(Mode::kSearching);
    return search();
  }
  const double ahead_m = std::clamp(0.8 * goal_.speed_m_s, 2.2, 4.5);
  const double course_rad = bearing_along(*way_, p_W, ahead_m);
  const double bend_rad = std::abs(wrap_angle(bearing_along(*way_, p_W, ahead_m + 2.5) - course_rad));
  const double side = path_.missed_side();
  const double top_m_s =
      has_range_ && side == 0 ? goal_.speed_m_s : std::min(goal_.speed_m_s, kMostWithoutRangeMS);
  const double speed_m_s = std::min((doubt_m_ > 0.7 ? std::min(top_m_s, kCarefulMS) : top_m_s) * pace_ *
                                        std::clamp(1.3 * confidence_, 0.3, 1.0),
                                    std::sqrt(3.2 / (bend_rad + 1e-3)));
  return {course_rad, speed_m_s, bearing_along(*way_, p_W, ahead_m + 0.8) + side * radians(15),
          confidence_ > 0.5 ? "following the trail" : "unsure of the trail"};
}

Pilot::Move Pilot::approach() const {
  const Vec2 to_target_W = goal_.target_W - p_WB_.head<2>();
  const double left_m = to_target_W.norm();
  Move move{yaw_towards(to_target_W), std::min({goal_.speed_m_s, 1.2 * left_m, has_range_ ? 3 : kCarefulMS}),
            left_m > 1 ? yaw_towards(to_target_W) : yaw_rad_, "arriving"};
  if (left_m < 1) move.z_m = goal_.target_height_m;
  if (move.z_m) move.z_m = std::max(*move.z_m, height_.ground_z_m() + 0.5);
  if (left_m < 0.4 && std::abs(move.z_m.value_or(p_WB_.z()) - p_WB_.z()) < 0.25)
    move.state = Decision::State::kArrived;
  return move;
}

bool Pilot::looks_along(double yaw_rad, double dwell_s) {
  // A vehicle that will not turn must not hold the search up for ever.
  looked_s_ += std::abs(wrap_angle(yaw_rad - yaw_rad_)) < radians(8) ? step_s_ : 0.05 * step_s_;
  if (looked_s_ < dwell_s) return false;
  looked_s_ = 0;
  ++look_;
  return true;
}

Pilot::Move Pilot::search() {
  const double yaw_rad = path_.onward_rad() + radians(kSearchDeg.at(look_));
  if (looks_along(yaw_rad, 0.6) && look_ == kSearchDeg.size()) return turn_back();
  return hover(yaw_rad, "searching for the trail");
}

Pilot::Move Pilot::turn_back() {
  enter(Mode::kRetreating);
  searched_ = false;
  return path_.plan_retreat() ? hover(yaw_rad_, "going back") : give_up("lost the trail");
}

Pilot::Move Pilot::retreat() {
  const std::optional<Vec3> point_W = path_.retreat_point(p_WB_);
  if (!point_W) {
    enter(Mode::kSearching);
    return search();
  }
  const Vec2 back_W = (*point_W - p_WB_).head<2>();
  return {yaw_towards(back_W), std::min({goal_.speed_m_s, 1.1 * kCarefulMS, 1.3 * back_W.norm()}),
          yaw_towards(back_W), "going back", std::max(point_W->z(), height_.ground_z_m() + kLowestBackM)};
}

// It turns its sensor to a side before it moves there.
Pilot::Move Pilot::probe() {
  const double yaw_rad = blocked_rad_ + radians(kProbeDeg.at(look_)) * (blocks_here_ % 2 == 0 ? 1 : -1);
  if (looks_along(yaw_rad, 0.6)) {
    if (veto_.clear_m(p_WB_, yaw_rad, *time_s_) > 1.9) {
      detour_rad_ = yaw_rad;
      enter(Mode::kSidestepping);
    } else if (look_ == kProbeDeg.size()) {
      enter(Mode::kSearching);
      return give_up("the trail is blocked");
    }
  }
  return hover(yaw_rad, "looking for a way round");
}

// Out to the side, then on past it.
Pilot::Move Pilot::sidestep() {
  const Vec2 moved_W = p_WB_.head<2>() - blocked_at_W_;
  const Vec2 along_W = direction_of(blocked_rad_);
  if (std::abs(along_W.x() * moved_W.y() - along_W.y() * moved_W.x()) > kAsideM) detour_rad_ = blocked_rad_;
  if (moved_W.dot(along_W) > kStandoffM + 0.5) {
    enter(way_ ? Mode::kFollowing : Mode::kSearching);
  }
  return {detour_rad_, std::min(goal_.speed_m_s, 0.7), detour_rad_, "going round"};
}

// It flies only where it faces, and no faster than lets it stop short of an echo. Held up, it tries lower
// down and then to each side.
void Pilot::restrain(Move& move) {
  const double askew_rad = std::abs(wrap_angle(move.course_rad - yaw_rad_));
  move.speed_m_s *= std::clamp((radians(60) - askew_rad) / radians(35), 0.0, 1.0);
  const double room_m = veto_.clear_m(p_WB_, move.course_rad, *time_s_) - kStandoffM;
  // Having stopped too near, it backs off the way it came.
  const bool backs = room_m < 0 && mode_ == Mode::kFollowing;
  const double allowed_m_s = backs ? 0.8 * room_m : kBraking.speed_within(room_m);
  const bool blocked = allowed_m_s < std::min(move.speed_m_s, 0.3);
  move.speed_m_s = std::min(move.speed_m_s, allowed_m_s);
  blocked_s_ = blocked ? blocked_s_ + step_s_ : std::max(0.0, blocked_s_ - step_s_);
  if (blocked) move.status = "something is in the way";
  if (blocked_s_ < 1.8) return;
  blocked_s_ = 0;
  blocks_here_ = (p_WB_.head<2>() - blocked_at_W_).norm() < 2 ? blocks_here_ + 1 : 1;
  blocked_at_W_ = p_WB_.head<2>();
  blocked_rad_ = move.course_rad;
  if (blocks_here_ > 5) {
    move = give_up("the trail is blocked");
  } else if (mode_ == Mode::kRetreating) {
    enter(Mode::kSearching);
  } else if (mode_ == Mode::kSidestepping || (mode_ == Mode::kFollowing && path_.unsure_for_m() > 4)) {
    move = turn_back();
  } else if (blocks_here_ == 1) {
    height_.duck();
  } else {
    enter(Mode::kProbing);
  }
}

}  // namespace whimbrel::trail
