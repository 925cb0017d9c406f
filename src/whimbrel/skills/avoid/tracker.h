#pragma once

// Follows each object from frame to frame, and remembers it when it has left the view.

#include <opencv2/core/mat.hpp>
#include <vector>

#include "whimbrel/skills/avoid/ranging.h"

namespace whimbrel::avoid {

struct Track {
  std::vector<View> views;  // A few, spread along the path, and the newest.
  Placement placement;
  double evidence = 0;  // That it exists. Detections add to it, and misses in plain view take from it.

  // From 0, for a box seen once, to 1.
  double belief() const;
};

class Tracker {
 public:
  // `depth_m` is as in Frame. Returns the placement of each detection's object.
  std::vector<Placement> update(const Camera& camera, const std::vector<Detection>& detections,
                                const cv::Mat& depth_m, double floor_m);

  const std::vector<Track>& tracks() const { return tracks_; }

 private:
  // The index of each detection's track, which is added if need be.
  std::vector<size_t> match(const Camera& camera, const std::vector<Detection>& detections);
  void doubt_missed(const Camera& camera, const std::vector<Detection>& detections);

  std::vector<Track> tracks_;
};

}  // namespace whimbrel::avoid
