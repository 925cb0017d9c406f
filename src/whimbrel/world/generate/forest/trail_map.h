#pragma once

// Where a forest's trails truly run.

#include <limits>
#include <span>
#include <vector>

#include "whimbrel/core/frames.h"

namespace whimbrel {

// A centre line, as points on the ground at even steps.
struct Trail {
  static constexpr double kStepM = 0.5;
  static constexpr int steps(double length_m) { return static_cast<int>(length_m / kStepM); }

  struct Station {
    Vec3 point_W = Vec3::Zero();
    double width_m = 1;
    double faintness = 0;  // From 0 (well trodden) to 1 (mostly grown over).
    double hurdle_m = 0;   // The top of a log that lies across it here.
    double headroom_m = std::numeric_limits<double>::infinity();  // Under a low branch.
  };

  struct Nearest {
    int station = 0;
    double distance_m = std::numeric_limits<double>::infinity();  // Over the map, to the line itself.
  };

  // Indices beyond either end give that end.
  const Station& at(int station) const;
  Vec2 spot(int station) const { return at(station).point_W.head<2>(); }
  int last() const { return static_cast<int>(stations.size()) - 1; }

  // The direction of the chord from one station to another.
  double yaw_rad(int from, int to) const { return yaw_towards(spot(to) - spot(from)); }

  Nearest nearest(const Vec2& point_W) const;

  std::vector<Station> stations;
  int fork = 0;  // The station of the main trail at which this one leaves it.
};

struct TrailMap {
  struct Nearest {
    const Trail::Station* station = nullptr;
    double distance_m = 0;
  };

  const Trail& main() const { return trails.front(); }
  std::span<const Trail> branches() const { return std::span(trails).subspan(1); }
  Vec3 start_W() const { return main().at(start).point_W; }
  Vec3 end_W() const { return main().at(end).point_W; }

  // On the trail whose edge is nearest.
  Nearest nearest(const Vec2& point_W) const;

  std::vector<Trail> trails;  // The main one, then its branches, which are dead ends.
  int start = 0;              // Stations of the main trail, which runs on a little beyond both.
  int end = 0;
};

}  // namespace whimbrel
