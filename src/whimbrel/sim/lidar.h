#pragma once

#include <deque>
#include <optional>

#include "whimbrel/core/observation.h"
#include "whimbrel/core/random.h"
#include "whimbrel/world/scene.h"

namespace whimbrel {

// The default is an RPLiDAR S1, thinned to one beam a degree as in the stairs study.
struct LidarOptions {
  int beams = 360;
  double turns_per_s = 10;
  double delay_s = 0.01;
  double min_distance_m = 0.1;
  double max_distance_m = 40;  // Of a white wall. Darker and more oblique surfaces vanish sooner.
  double noise_m = 0.012;
  double noise_share = 0.002;  // Of the distance, on top of that.
  double drop_share = 0.02;    // Of beams, lost at random.
};

// A lidar that spins in a body's x-z plane. Each beam leaves from where the body truly was at its own time,
// so motion skews a scan. Only scans that are asked for are traced.
class MountedLidar {
 public:
  MountedLidar(const LidarOptions& options, Random random) : options_(options), random_(random) {}

  // Call it after every step.
  void follow(double time_s, const Pose& true_X_WB, const Pose& believed_X_WB);

  // The newest whole turn that has arrived by the last step.
  const std::optional<Scan>& newest(const Scene& scene);

 private:
  struct Moment {
    double time_s;
    Pose true_X_WB;
    Pose believed_X_WB;
  };

  Pose pose_at(double time_s, Pose Moment::* which) const;
  Scan trace(const Scene& scene, int64_t turn) const;

  LidarOptions options_;
  Random random_;
  std::deque<Moment> moments_;
  int64_t turn_ = 0;
  std::optional<Scan> scan_;
};

}  // namespace whimbrel
