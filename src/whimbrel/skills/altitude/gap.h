#pragma once

#include <optional>

#include "whimbrel/skills/altitude/depth_bands.h"

namespace whimbrel::altitude {

// Measures a gap between two obstacles by triangulating its edges as the vehicle moves. One frame gives their
// bearings well, but a bare wall's distance may be out by a factor of three, and the gap's width with it.
class GapSurveyor {
 public:
  // In the route's frame.
  struct Gap {
    Vec2 left;
    Vec2 right;

    double middle_m() const { return 0.5 * (left.y() + right.y()); }
    double width_m() const { return left.y() - right.y(); }
  };

  void see(const DepthBands& bands, const Pinhole& lens, const Pose& X_RC);

  // The last gap whose edges were both fixed well.
  const std::optional<Gap>& gap() const { return gap_; }

 private:
  // The point nearest to many lines of sight.
  struct Edge {
    Eigen::Matrix2d normal_matrix = Eigen::Matrix2d::Zero();
    Vec2 moment = Vec2::Zero();

    void add(const Vec2& from, double bearing_rad);
    std::optional<Vec2> point() const;
  };

  Edge left_;
  Edge right_;
  std::optional<double> bearing_rad_;  // Of the middle of the opening that is being followed.
  int frames_unseen_ = 0;
  std::optional<Gap> gap_;
};

}  // namespace whimbrel::altitude
