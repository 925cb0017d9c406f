#pragma once

// What one frame says of the trail. Angles are anticlockwise from the camera's heading.

#include <array>
#include <limits>
#include <optional>

#include "whimbrel/core/frames.h"

namespace whimbrel::trail {

// Where the trail runs off to. The cameras of the three classes are this far apart.
enum Class { kLeft, kCentre, kRight };
constexpr std::array kClassNames = {"left", "centre", "right"};
constexpr double kClassStepRad = radians(30);

// A way is given by the bearings at which its centre line is this far from the camera.
constexpr std::array kRingsM = {2.5, 5.0, 8.0};

enum Value {
  kOnTrail,  // A trail is near and leads on ahead.
  kHeading,  // Of the trail over its next 3 m.
  kOffset,   // Its centre line lies this far to the left.
  kFork,
  kLeftmost,                                // One for each ring.
  kRightmost = kLeftmost + kRingsM.size(),  // The same way, unless there is a fork.
  kHeight = kRightmost + kRingsM.size(),    // Of the camera above the ground.
  kSlope,
  kBranch,    // One hangs over the next 6 m...
  kHeadroom,  // ...this far above the ground.
  kLog,
  kHurdle,  // Its top.
  kValueCount,
};

// As the manifest and the recipe name them.
constexpr std::array<const char*, kValueCount> kValueNames = {
    "on_trail",         "heading_rad",     "offset_m",     "fork",
    "leftmost_near",    "leftmost_middle", "leftmost_far", "rightmost_near",
    "rightmost_middle", "rightmost_far",   "height_m",     "slope",
    "branch",           "headroom_m",      "log",          "hurdle_m"};

// Probabilities are from 0 to 1. What is not known is empty.
using Values = std::array<std::optional<double>, kValueCount>;

struct Sight {
  Vec3 eye_W = Vec3::Zero();
  double yaw_rad = 0;
  Values values;    // The ways and `kOnTrail` are always known.
  double pace = 1;  // The share of the speed that this view warrants.
  double clear_m = std::numeric_limits<double>::infinity();  // Straight ahead, by the depth map.

  double value(int which) const { return values.at(which).value_or(0); }
};

// A levelled frame looks this far down, as a multirotor does while it cruises.
constexpr double kLevelledPitchRad = radians(10);

// The rotation of a camera in the levelled view on its heading.
inline Quat tilt_from_view(const Quat& q_WC) {
  return from_roll_pitch_yaw(0, kLevelledPitchRad, yaw_of(q_WC)).conjugate() * q_WC;
}

}  // namespace whimbrel::trail
