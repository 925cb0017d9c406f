// Flies by a memory of predicted depth: as low as is known to be safe, and as fast as the next climb allows.

#include <algorithm>
#include <cmath>

#include "whimbrel/skills/altitude/around.h"
#include "whimbrel/skills/altitude/law.h"
#include "whimbrel/skills/altitude/over.h"
#include "whimbrel/skills/altitude/surroundings.h"

namespace whimbrel::altitude {
namespace {

constexpr double kArrivedM = 0.5;
constexpr double kHeightGainPerS = 2;
constexpr double kAccelerationMS2 = 3;  // More would pitch the camera down, away from what is ahead.
constexpr double kFirstLookS = 0.4;
constexpr double kStuckS = 20;
constexpr double kLongestSearchS = 55;  // For a way round, before it climbs after all.

// The rangefinder's single beam alone takes the vehicle no nearer than this to what it meets.
constexpr double kBeamOnlyM = 7;

constexpr double kSpareM = 0.5;
constexpr double kHighSpareM = 2;
constexpr double kFarTooHighM = Surroundings::kFarTooHighM;
constexpr double kGlideSlope = 0.7;  // The lowest that the camera sees ahead.

class MapLaw : public Law {
 public:
  MapLaw(const Goal& goal, const Options& options) : goal_(goal), options_(options) {}

  Move move(const Sight& sight, const Situation& now) override {
    const Vec3& p_RB = now.X_RB.position;
    beam_works_ = beam_works_ || now.surface_met;
    const auto bands = surroundings_.update(sight, now, options_.caution,
                                            options_.pass_around ? Memory::kAside : Profile::kCellsAside + 1);
    if (bands && options_.pass_around)
      sidestepper_.survey(*bands, sight.lens, sight.X_RC, surroundings_.memory());
    // It moves only once it has looked along the route.
    if (!facing_since_s_ && std::abs(yaw_of(sight.X_RC.rotation)) < radians(20)) facing_since_s_ = now.time_s;
    if (!facing_since_s_ || now.time_s < *facing_since_s_ + kFirstLookS) {
      progress_s_ = now.time_s;
      return {.status = "looking"};
    }

    // What stands beyond the target does not matter, though from afar it may seem to stand on it.
    const double reach_m = 1 - 0.85 * p_RB.x();
    Allowance allowance = allowance_over(Profile::along_lane(surroundings_.memory(), p_RB, reach_m), p_RB.z(),
                                         goal_.speed_m_s, options_);
    Move move;
    Vec2 level(allowance.speed_m_s, std::clamp(-1.2 * p_RB.y(), -1.0, 1.0));
    // It cannot see sideways, so it regains the route before it goes far along it.
    if (std::abs(p_RB.y()) > 1.5) level.x() = std::min(level.x(), 0.2);
    if (options_.pass_around && !coming_down_ && !surroundings_.far_above_everything(now)) {
      steer_around(now, allowance, level, move);
    }
    if (surroundings_.blind()) {
      level.x() = std::min(level.x(), 0.0);
      allowance.climb_to_m = std::max(allowance.climb_to_m, p_RB.z() + 0.8);
    }
    const double rise_m = wanted_height(now, allowance) - p_RB.z();
    // It cannot see behind, so it backs no faster than it may fly, and not away from a target that it is
    // over.
    level.x() = std::max(level.x(), over_target_ ? 0 : -goal_.speed_m_s);
    level.x() = std::min({level.x(), approach_speed(-p_RB.x()), glide_speed(now, rise_m),
                          last_forward_m_s_ + kAccelerationMS2 * (now.time_s - last_time_s_)});
    last_forward_m_s_ = std::max(level.x(), 0.0);
    last_time_s_ = now.time_s;

    move.velocity_R = {level.x(), level.y(),
                       std::clamp(kHeightGainPerS * rise_m, -options_.descent_m_s, options_.climb_m_s)};
    describe(now, rise_m, move);
    return move;
  }

 private:
  void steer_around(const Situation& now, Allowance& allowance, Vec2& level, Move& move) {
    const Vec3& p_RB = now.X_RB.position;
    const std::optional<Vec2> steered =
        sidestepper_.steer(surroundings_.memory(), p_RB, goal_.speed_m_s, options_.standoff_m);
    if (!steered || now.time_s > progress_s_ + kLongestSearchS) {
      options_.pass_around = false;
      progress_s_ = now.time_s;
      return;
    }
    level = *steered;
    // It keeps its height, and steps up only for low things and rising ground.
    if (!around_height_m_) around_height_m_ = p_RB.z();
    const double height_m = Sidestepper::low_thing_ahead(surroundings_.memory()) ? p_RB.z() + 0.3 : p_RB.z();
    if (now.surface_met)
      around_height_m_ = std::max(*around_height_m_, now.surface_R->z() + options_.launch_height_m);
    allowance.climb_to_m = std::clamp(height_m, *around_height_m_, *around_height_m_ + 1.5);
    allowance.descend_to_m = std::max(allowance.descend_to_m, allowance.climb_to_m);
    // It looks a little towards where it is going.
    look_aside_rad_ += 0.15 * (radians(25) * level.y() - look_aside_rad_);
    move.yaw_rad = look_aside_rad_;
    if (std::abs(level.y()) > 0.4) move.status = level.y() < 0 ? "going right" : "going left";
  }

  static double approach_speed(double remaining_m) {
    return remaining_m < 1 ? 1.3 * remaining_m : std::max(kBraking.speed_within(remaining_m), 1.3);
  }

  // From far too high it first comes straight down, saving the way ahead for a glide that it can see.
  double glide_speed(const Situation& now, double rise_m) {
    const Vec3& p_RB = now.X_RB.position;
    const double above_m = now.surface_R ? p_RB.z() - now.surface_R->z() : 0;
    const bool out_of_range = surroundings_.far_above_everything(now);
    coming_down_ =
        !goal_.target_height_m && (out_of_range || above_m > (coming_down_ ? kBeamOnlyM + 1 : kFarTooHighM));
    if (!coming_down_ || rise_m > -0.3 || p_RB.x() > -1) return goal_.speed_m_s;
    const double to_lose_m = std::max(above_m, out_of_range ? kFarTooHighM : 0) - kBeamOnlyM;
    const double spare_m = -p_RB.x() - to_lose_m / kGlideSlope;
    return std::max(0.0, options_.descent_m_s / kGlideSlope + 0.3 * spare_m);
  }

  double wanted_height(const Situation& now, const Allowance& allowance) {
    const Vec3& p_RB = now.X_RB.position;
    double unseen_m = allowance.seen_to_m;
    if (now.surface_met) {
      unseen_m = std::min(unseen_m, now.surface_R->z() + kBeamOnlyM);
    } else if (surroundings_.far_above_everything(now)) {
      unseen_m = std::min(unseen_m, p_RB.z() - 2);
    }
    // Things below are judged less well than things ahead, so it leaves more room going down than going up.
    const double spare_m = coming_down_ ? kHighSpareM : kSpareM;
    double lowest_m = std::min(p_RB.z(), std::max(allowance.descend_to_m + spare_m, unseen_m));
    if (const auto held_m = surroundings_.height_to_hold_m(now.time_s); held_m && !coming_down_) {
      lowest_m = std::max(p_RB.z(), *held_m);
    }
    double needed_m = allowance.climb_to_m;
    if (coming_down_ && now.surface_met && p_RB.x() > -1 && surroundings_.beam_belies_memory()) {
      lowest_m = needed_m = std::min(p_RB.z(), now.surface_R->z() + kBeamOnlyM);
    }
    if (now.surface_met) needed_m = std::max(needed_m, now.surface_R->z() + options_.clearance_m);

    if (goal_.target_height_m) {
      over_target_ = p_RB.head<2>().norm() < (over_target_ ? 1.5 : kArrivedM);
      if (over_target_) return final_height(now);
      // It is at the target's height by the time it gets there.
      needed_m = std::max(needed_m, *goal_.target_height_m + 0.5 * p_RB.x());
      lowest_m = std::max(lowest_m, std::min(p_RB.z(), *goal_.target_height_m));
    }
    return std::min(std::max(needed_m, lowest_m),
                    std::max(allowance.highest_m, std::min(p_RB.z(), needed_m)));
  }

  // The last few metres down are flown gently, and stop short of whatever is beneath.
  double final_height(const Situation& now) const {
    const double z = now.X_RB.position.z();
    double floor_m =
        now.surface_met ? now.surface_R->z() : surroundings_.memory().surface_below_m().value_or(-1e9);
    // A short beam that is known to work, and meets nothing, outweighs what the camera took for a surface.
    if (beam_works_ && now.surface_R) floor_m = std::min(floor_m, now.surface_R->z());
    const double height_m = std::max(*goal_.target_height_m, floor_m + 0.6);
    return height_m > z ? height_m : z + 0.6 * (height_m - z);
  }

  void describe(const Situation& now, double rise_m, Move& move) {
    const Vec3& p_RB = now.X_RB.position;
    const double left_m = p_RB.head<2>().norm();
    const bool changing_height = (coming_down_ && rise_m < -0.3) || (over_target_ && std::abs(rise_m) > 0.3);
    if (left_m < nearest_m_ - 0.5 || changing_height) {
      nearest_m_ = std::min(nearest_m_, left_m);
      progress_s_ = now.time_s;
    }
    const bool settled = std::abs(rise_m) < 0.2 || (!over_target_ && !coming_down_);
    if (p_RB.head<2>().norm() < kArrivedM && settled && now.velocity_R.head<2>().norm() < 1) {
      const bool blocked = goal_.target_height_m && p_RB.z() > *goal_.target_height_m + 1.2;
      move = {.state = blocked ? Decision::State::kGaveUp : Decision::State::kArrived,
              .status = blocked ? "the target is beneath a surface" : "arrived"};
    } else if (now.time_s >
               progress_s_ + kStuckS + (options_.pass_around ? kLongestSearchS : 0) + 1 / goal_.speed_m_s) {
      move = {.state = Decision::State::kGaveUp, .status = "no way ahead"};
    } else if (move.status.empty()) {
      move.status = move.velocity_R.x() < -0.3 ? "backing"
                    : rise_m > 0.2             ? "climbing"
                    : rise_m < -0.2            ? "descending"
                                               : "forward";
    }
  }

  Goal goal_;
  Options options_;
  Surroundings surroundings_;
  Sidestepper sidestepper_;
  std::optional<double> facing_since_s_;
  std::optional<double> around_height_m_;
  double nearest_m_ = 1e9;
  double progress_s_ = 0;
  double look_aside_rad_ = 0;
  double last_forward_m_s_ = 0;
  double last_time_s_ = 0;
  bool coming_down_ = false;
  bool over_target_ = false;
  bool beam_works_ = false;
};

}  // namespace

std::unique_ptr<Law> make_map_law(const Goal& goal, const Options& options) {
  return std::make_unique<MapLaw>(goal, options);
}

}  // namespace whimbrel::altitude
