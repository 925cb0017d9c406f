#pragma once

// Where an object is and how large, from its boxes in several frames. No size is assumed.
// Each edge of a box is a plane through the camera that touches the object.

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "whimbrel/core/detection.h"
#include "whimbrel/core/pinhole.h"

namespace whimbrel::avoid {

// One frame's camera. R is any frame whose z is up.
struct Camera {
  double time_s = 0;
  Pinhole lens;
  Pose X_RC;
  double turn_rad_s = 0;  // A turning camera's direction is less sure, as its delay is never known exactly.
};

enum Side { kLeft, kRight, kTop, kBottom };

// One box of one object.
struct View {
  Camera camera;
  Box box;
  std::array<bool, 4> cut{};      // By Side: the frame or a nearer object ends the box there.
  std::optional<double> depth_m;  // Of the box's middle, along the optical axis.
};

// An upright prism with an oval footprint.
struct Solid {
  Vec2 centre_R = Vec2::Zero();
  double radius_m = 0;
  Vec2 stretch_m = Vec2::Zero();  // What adds to the radius, times the cosine and sine of twice the bearing.
  double bottom_m = 0;
  double top_m = 0;

  // How far it extends from its centre along a unit direction.
  double reach_m(const Vec2& along) const {
    return radius_m + stretch_m.x() * (along.x() * along.x() - along.y() * along.y()) +
           stretch_m.y() * 2 * along.x() * along.y();
  }

  // Its box in the image, which may overshoot the frame; empty if it is behind the camera.
  Box seen_by(const Camera& camera) const;
};

// Range is what the views leave least sure, and size follows from it. So the answer is a list of solids along
// the line of sight, each with its chance.
struct Placement {
  struct Guess {
    Solid solid;
    double chance = 0;
  };

  std::vector<Guess> guesses;
  Solid likeliest;         // The median by range.
  double range_m = 0;      // Of that, over the ground from the newest view.
  double deviation_m = 0;  // Half the width of the range's 68% interval.
  bool top_seen = false;   // If not, it may be any amount taller.

  bool sure() const { return deviation_m < 0.2 * range_m; }
};

// The views are in the order of time. `earlier` is only a place to start the search from.
Placement place(std::span<const View> views, double floor_m, const std::optional<Solid>& earlier = {});

}  // namespace whimbrel::avoid
