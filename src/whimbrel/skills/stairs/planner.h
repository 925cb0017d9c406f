#pragma once

#include "whimbrel/skills/stairs/map.h"
#include "whimbrel/skills/stairs/options.h"

namespace whimbrel::stairs {

// The spot to land on. The floor may lie from `below_m` under it to a little above it.
struct Target {
  static constexpr double kSameFloorM = 0.45;

  Vec3 position;
  double below_m = 0;

  bool is_on(double floor_z_m) const { return std::abs(position.z() - floor_z_m) < kSameFloorM; }
  bool may_be_over(double floor_z_m) const {
    return position.z() - floor_z_m > -kSameFloorM && position.z() - floor_z_m < below_m;
  }
};

// Where the vehicle would like to go. It lands at the target if it can; else it goes to look at the lead, or
// to the most promising frontier of the known ground.
struct Wish {
  std::optional<Target> target;  // If empty, it lands on the nearest level ground.
  double low_z_m = -1e9;         // Other ground is out of bounds.
  double high_z_m = 1e9;
  double height_m = 0;        // Frontiers near this height are better.
  double worst_miss_m = 1e9;  // Further from that height, they are no use.
  Vec3 lure = Vec3::Zero();
  double lure_weight = 0;  // Nearer the lure is better too: metres of flying for each metre.
  bool seeks_brink = false;
  std::optional<double> standoff_m;  // The lure is a lead, to be looked at from this near.
  std::vector<Vec3> exhausted;       // It has looked all round here.
  std::optional<Vec3> last_end;      // It keeps to its choice unless another is clearly better.
};

struct Route {
  enum class Kind { kLanding, kViewpoint, kFrontier };
  struct Point {
    Vec3 position;
    double room_m;
  };

  Kind kind = Kind::kFrontier;
  std::vector<Point> points;  // About a cell apart.
  Vec3 end_ground;
  Vec3 gaze;  // What to face at the end.
};

// The least room that a route leaves around the vehicle's centre.
inline double least_room_m(const Options& options) { return options.radius_m + 0.08; }

// `ground` is the point under the vehicle. Routes lead only over ground that has been seen.
std::optional<Route> plan_route(const Map& map, const Vec3& ground, const Wish& wish, const Options& options);

}  // namespace whimbrel::stairs
