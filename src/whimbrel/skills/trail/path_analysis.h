#pragma once

// Judges what is seen by the track so far and the map: it rejects U-turns and chooses at forks.

#include <vector>

#include "whimbrel/skills/skill.h"
#include "whimbrel/skills/trail/sight.h"

namespace whimbrel::trail {

// A line on the map, from beside the vehicle through each ring.
using Way = std::array<Vec2, kRingsM.size() + 1>;

// The direction from a point to where the way, carried on straight if need be, is this far from it.
double bearing_along(const Way& way, const Vec2& from_W, double distance_m);

class PathAnalysis {
 public:
  explicit PathAnalysis(Goal goal) : goal_(std::move(goal)) {}

  void note_position(const Vec3& p_WB);

  // The vehicle is surely on the trail here.
  void note_sure_place() { sure_place_ = track_W_.size() - 1; }

  double unsure_for_m() const;

  // The direction in which the vehicle has been going; at first, the map's.
  double onward_rad() const;

  // The way to take. Empty if no trail is in sight, or if it leads back.
  std::optional<Way> choose(const Sight& sight, double least_belief);

  // For when the trail is lost: plans to go back to the last sure place for another look or, failing that, to
  // the last fork for its other way. Returns false once these have been tried.
  bool plan_retreat();

  // While it flies a second time towards a fork that it got wrong: the side on which the map has the other
  // way, +1 for the left. Otherwise zero.
  double missed_side() const;

  // The next point of the track to go back to. Empty once the retreat is over.
  std::optional<Vec3> retreat_point(const Vec3& p_WB);

 private:
  std::optional<size_t> likeliest_fork(size_t from, size_t to) const;
  double guide_rad(const Vec2& p_W) const;
  bool prefers_left(const Way& left, const Way& right, const Vec2& p_W) const;

  Goal goal_;
  std::vector<Vec3> track_W_;       // At even steps, less what was flown back along.
  std::vector<double> fork_signs_;  // For each point of the track, the network's belief in a fork.
  std::vector<Vec2> dead_ends_W_;
  size_t route_leg_ = 0;
  size_t sure_place_ = 0;  // These two index the track.
  size_t retreat_to_ = 0;
  Vec2 lost_at_W_ = Vec2::Zero();
  int losses_there_ = 0;
  int returns_to_forks_ = 0;
};

}  // namespace whimbrel::trail
