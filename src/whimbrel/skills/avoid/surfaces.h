#pragma once

// What a depth camera has shown, whether or not the detector knows it: one point for each small cube.

#include <array>
#include <map>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "whimbrel/skills/avoid/ranging.h"

namespace whimbrel::avoid {

class Surfaces {
 public:
  // `depth_m` is as in Frame. Only what lies within `keep_R` is remembered.
  void update(const Camera& camera, const cv::Mat& depth_m, const Eigen::AlignedBox3d& keep_R);

  // Those that more than a stray pixel has shown.
  std::vector<Vec3> points_R() const;

 private:
  struct Cube {
    Vec3 point_R = Vec3::Zero();
    int evidence = 0;
  };

  std::map<std::array<int, 3>, Cube> cubes_;
};

}  // namespace whimbrel::avoid
