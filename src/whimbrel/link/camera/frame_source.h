#pragma once

#include <chrono>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "whimbrel/core/pinhole.h"

namespace whimbrel {

// An image as a camera gave it, before it is mapped to the model's view and paired with a pose.
struct Picture {
  cv::Mat rgb;  // CV_8UC3, in a buffer that is never written to again.
  std::chrono::steady_clock::time_point received;

  // A simulated camera knows these. For a real one they come from the user's CameraSetup.
  std::optional<double> time_s;  // On the vehicle's clock.
  std::optional<Pinhole> lens;
  std::optional<Pose> X_BC;
  cv::Mat depth_m;  // As in Frame.
};

class FrameSource {
 public:
  FrameSource() = default;
  FrameSource(const FrameSource&) = delete;
  FrameSource& operator=(const FrameSource&) = delete;
  virtual ~FrameSource() = default;

  // The newest picture, or none if none has come since the last call. Never waits.
  virtual std::optional<Picture> take() = 0;
};

}  // namespace whimbrel
