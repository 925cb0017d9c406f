#pragma once

#include <deque>
#include <optional>

#include "whimbrel/core/observation.h"
#include "whimbrel/sim/body.h"
#include "whimbrel/sim/camera.h"

namespace whimbrel {

// A camera on a body. It notes where it was at each frame's time, and renders only frames that are asked for.
class MountedCamera {
 public:
  struct Options {
    CameraOptions camera;
    Pose X_BC;
    double frames_per_s = 30;
    double delay_s = 0;
    std::optional<Light> light;  // Replaces the world's.
    bool blanked = false;        // Frames are featureless grey, with sensor noise.
    bool depth = false;          // Frames that are not blanked carry depth.
  };

  MountedCamera(Options options, Random random) : options_(std::move(options)), random_(random) {}

  // Call it after every step. `believed_X_WB` becomes the frame's pose.
  void expose(const Body& body, const Pose& believed_X_WB);

  // The newest frame that has arrived by the body's time.
  std::optional<Frame> newest(const Body& body);

  void skip_until(double time_s) { first_drawn_s_ = time_s; }

 private:
  struct Exposure {
    uint64_t number;
    BodyState truth;
    Frame frame;
  };

  Options options_;
  Random random_;
  uint64_t next_number_ = 0;
  double first_drawn_s_ = 0;
  std::deque<Exposure> exposures_;
};

}  // namespace whimbrel
