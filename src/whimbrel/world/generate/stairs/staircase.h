#pragma once

// The bare measures of one staircase, from one floor to the next. All its sides run along the axes.

#include "whimbrel/world/generate/site.h"

namespace whimbrel::stairway {

using Rect = Eigen::AlignedBox2f;

constexpr float kWallM = 0.08F;  // Walls and rails stand within this much outside the stairs' width.
constexpr float kSlabM = 0.25F;

inline Spot left_of(const Spot& ahead) { return {-ahead.y(), ahead.x()}; }
inline Point lifted(const Spot& spot, float z_m) { return {spot.x(), spot.y(), z_m}; }
inline Rect grown(const Rect& rect, float by_m) {
  return {rect.min().array() - by_m, rect.max().array() + by_m};
}

// Forward, left and up from a point.
struct Frame {
  Point origin = Point::Zero();
  Spot ahead = Spot::UnitX();

  Point at(float x, float y = 0, float z = 0) const {
    return origin + lifted(x * ahead + y * left_of(ahead), z);
  }
  Rect rect(float x0, float x1, float y0, float y1) const {
    return Rect(at(x0, y0).head<2>()).extend(at(x1, y1).head<2>());
  }
  Eigen::Affine3f pose() const {
    return Eigen::Translation3f(origin) * Eigen::AngleAxisf(std::atan2(ahead.y(), ahead.x()), Point::UnitZ());
  }
};

enum class Form { kStraight, kL, kU };

struct Measures {
  Form form = Form::kStraight;
  float hand = 1;  // It turns left; -1 turns right.
  float width_m = 1.2F;
  float rise_m = 0.17F;
  float going_m = 0.29F;
  std::vector<int> risers;  // Of one flight, or of two.
  float landing_m = 1.2F;   // Its depth, unless it is an L's square.
  float well_m = 0.2F;      // Between a U's flights.
  int winders = 0;          // Tapered steps that take the landing's place.

  float height_m() const;
  float length_m(int flight) const { return going_m * (risers[flight] - 1); }
};

// A side of the stairs, at the height of the nosings and in the direction of climbing.
struct Edge {
  Point from;
  Point to;
  float hand = 1;        // It is on the climber's left; -1 is the right.
  bool corners = false;  // The next edge turns inwards from its end.

  Spot outward() const { return hand * left_of((to - from).head<2>().normalized()); }
};

struct Staircase : Measures {
  Staircase(const Measures& measures, const Frame& foot);

  // The opening in the floor above, if that floor covers the first `covered_m` of the first flight.
  std::vector<Rect> opening(float covered_m) const;

  std::vector<Frame> feet;  // Of each flight.
  Frame landing_entry;
  Rect landing;  // Empty if there is one flight.
  Frame head;
  std::vector<Edge> edges;
  std::vector<Point> walk;  // Along the middle, from foot to head.
};

}  // namespace whimbrel::stairway
