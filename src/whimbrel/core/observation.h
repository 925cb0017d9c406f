#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

#include "whimbrel/core/frames.h"
#include "whimbrel/core/pinhole.h"

namespace whimbrel {

// Every time is in seconds on the vehicle's clock (`Vehicle::now_s`) and says when the reading was true.

// What the vehicle believes about itself: noisy, and drifting.
struct Estimate {
  double time_s = 0;
  Pose X_WB;
  Vec3 velocity_W = Vec3::Zero();
  Vec3 angular_velocity_B = Vec3::Zero();
};

struct Frame {
  double time_s = 0;
  cv::Mat rgb;  // CV_8UC3. Shared, so never written to.
  Pinhole lens;
  Pose X_WC;  // From the estimate at `time_s`.

  // From a depth camera, else empty: CV_32F metres along the optical axis, over the same view at any
  // resolution. NaN is unknown, and +infinity is out of range.
  cv::Mat depth_m;
};

// The reading of a rangefinder at the body's origin.
struct Range {
  double time_s = 0;
  double distance_m = 0;  // +infinity if nothing answered.
  double max_distance_m = 0;
  Pose X_WB;  // From the estimate at `time_s`.
};

// One turn of a 2D lidar at the body's origin that spins in the body's x-z plane.
struct Scan {
  struct Beam {
    float angle_rad = 0;   // 0 is down, a quarter turn ahead and half a turn up.
    float distance_m = 0;  // +infinity if nothing answered.
    float age_s = 0;       // How long before `time_s` it was measured.

    Vec3 direction_B() const { return {std::sin(angle_rad), 0, -std::cos(angle_rad)}; }
  };

  double time_s = 0;  // Of the last beam.
  std::vector<Beam> beams;
  double max_distance_m = 0;
  Pose X_WB;  // From the estimate at `time_s`.
};

enum class Control {
  kOurs,   // The vehicle obeys our commands, or will once launched.
  kPilot,  // The pilot or the autopilot's failsafe has changed mode.
  kLinkLost,
};

// The newest of each reading. One that the vehicle lacks, or has not yet given, is empty.
struct Observation {
  double time_s = 0;
  std::optional<Estimate> estimate;
  std::optional<Frame> frame;
  std::optional<Range> range_down;     // Along the body's -z.
  std::optional<Range> range_forward;  // The nearest thing in a cone about the body's x, as a sonar gives it.
  std::optional<Scan> scan;
  std::optional<double> battery_fraction;
  bool airborne = false;
  Control control = Control::kOurs;
};

}  // namespace whimbrel
