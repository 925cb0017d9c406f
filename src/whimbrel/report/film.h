#pragma once

#include <opencv2/videoio.hpp>

#include "whimbrel/core/files.h"

namespace whimbrel {

// A video file that appears whole or not at all.
class Film {
 public:
  // Throws InputError unless the name ends in .mp4 or .avi.
  Film(const fs::path& file, double frames_per_s);
  Film(const Film&) = delete;
  Film& operator=(const Film&) = delete;
  ~Film();

  // All pictures have the size of the first, and its sides are even. These throw JobError.
  void add(const cv::Mat& bgr);
  void finish();

  int64_t frames() const { return frames_; }

 private:
  fs::path file_;
  fs::path partial_;
  int codec_;
  double frames_per_s_;
  cv::VideoWriter writer_;
  int64_t frames_ = 0;
};

}  // namespace whimbrel
