// Where the mission goes next, and when it gives up.

#include <algorithm>

#include "whimbrel/skills/stairs/mission.h"

namespace whimbrel::stairs {
namespace {

constexpr double kBacktrackM = 0.7;  // In height.
constexpr double kPastHeadM = 1.3;
constexpr double kFlightPatienceS = 20;
constexpr double kFirstFloorPatienceS = 40;
constexpr double kPatienceS = 100;

}  // namespace

void Mission::watch_progress() {
  if (failure_) return;
  const double to_go_m = on_target_floor() ? (target_.position - ground_).head<2>().norm() / 4 - 100
                                           : -leads_.sense() * (ground_.z() - start_ground_.z());
  if (to_go_m < least_to_go_m_ - 0.2) {
    least_to_go_m_ = to_go_m;
    progress_s_ = time_s_;
    furthest_z_m_ = ground_.z();
    dead_ends_ = 0;
    was_blocked_ = false;
  }
  if (!leads_.flight_ahead(ground_)) flight_s_ = time_s_;
  if (time_s_ > std::max(progress_s_, flight_s_) + kFlightPatienceS) {
    leads_.abandon(ground_);
    was_blocked_ = true;
  }
  const bool near_start = std::abs(ground_.z() - start_ground_.z()) < 0.5 && !on_target_floor();
  if (time_s_ > progress_s_ + (near_start ? kFirstFloorPatienceS : kPatienceS)) retreat(why_stuck());
}

Wish Mission::wish() const {
  if (failure_) return {};
  const double reach_z_m = leads_.reach_z_m();
  Wish wish{
      .target = target_,
      .low_z_m = leads_.sense() > 0 ? ground_.z() - 1.2
                                    : std::max(std::min(reach_z_m, ground_.z() - 0.3), ground_.z() - 2.2),
      .high_z_m = leads_.sense() < 0 ? ground_.z() + 1.2
                                     : std::min(std::max(reach_z_m, ground_.z() + 0.3), ground_.z() + 2.2),
      .height_m = reach_z_m,
      .lure = leads_.head().value_or(target_.position),
      .lure_weight = 0.5,
      .exhausted = exhausted_};
  if (route_) wish.last_end = route_->end_ground;
  if (leads_.flight_ahead(ground_)) {
    wish.lure = leads_.mark(ground_);
    wish.lure_weight = 2;
  } else if (const auto lead = leads_.best(ground_); lead && !on_target_floor()) {
    wish.lure = *lead;
    wish.lure_weight = 2.5;
    wish.standoff_m = leads_.sense() > 0 ? 1.5 : 0.8;
  } else if (on_target_floor() || (has_looked_round() && target_.may_be_over(ground_.z()))) {
    wish.lure = target_.position;
    wish.lure_weight = 2.5;
    if (on_target_floor()) wish.height_m = target_.position.z();
  } else {
    wish.seeks_brink = leads_.sense() < 0;
    // With nothing else to go by, the next stairs are likelier towards the target than away from it.
    if (has_looked_round()) std::tie(wish.lure, wish.lure_weight) = std::pair(target_.position, 1.2);
  }
  wish.worst_miss_m = std::abs(wish.height_m - furthest_z_m_) + kBacktrackM;
  return wish;
}

void Mission::find_route() {
  route_ = plan_route(map_, ground_, wish(), options_);
  planned_s_ = time_s_;
  if (failure_ || (route_ && route_->kind == Route::Kind::kLanding)) return;
  const std::optional<Vec3>& head = leads_.head();
  if (!leads_.flight_ahead(ground_) && !on_target_floor() && !leads_.best(ground_)) {
    if (!has_looked_round() && (!head || (*head - ground_).norm() > kPastHeadM)) return look_round();
    if (!head && !leads_.ever_had_one() && leads_.sense() > 0 && !target_.may_be_over(ground_.z()))
      return retreat(why_stuck());
  }
  if (route_) return;
  // What blocks the way may be a person who has gone, or the map's own error.
  if (++dead_ends_ > 5) return retreat(why_stuck());
  if (dead_ends_ % 2 == 0) {
    map_ = empty_map();
    exhausted_.clear();
  }
  begin(Stage::kSpin, kHalfTurnRad);
}

std::string Mission::why_stuck() const {
  if (was_blocked_ || leads_.flight_ahead(ground_)) return "no room to pass";
  if (on_target_floor()) return "no way to the target, or no room to land there";
  if (leads_.has_unconfirmed_steps())
    return "no stairs in sight: the camera does not confirm the lidar's steps";
  return leads_.head() ? "no further stairs in sight" : "no stairs in sight";
}

void Mission::seek_landing() {
  if (!failure_ && stage_ != Stage::kSettle) retreat("the flight must end");
}

// A landing is straight down, so it must not give up over the steps.
void Mission::retreat(std::string reason) {
  failure_ = std::move(reason);
  progress_s_ = time_s_;
  begin(Stage::kTravel);
  route_ = plan_route(map_, ground_, wish(), options_);
}

}  // namespace whimbrel::stairs
