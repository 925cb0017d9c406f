#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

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
};

// A rangefinder at the body's origin that points along the body's -z.
struct DownwardRange {
  double time_s = 0;
  double distance_m = 0;  // +infinity if nothing answered.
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
  std::optional<DownwardRange> range_down;
  std::optional<double> battery_fraction;
  bool airborne = false;
  Control control = Control::kOurs;
};

}  // namespace whimbrel
