#pragma once

#include "whimbrel/skills/stairs/sweep.h"

namespace whimbrel::stairs {

// Holds the map's frame M still while the estimate's frame W drifts. It is a Kalman filter over the
// vehicle's place and the walls, floors and ceilings that it has seen. One vertical scan meets a wall in one
// spot, so a wall becomes a landmark once several scans have met it in a line.
class ScanMatcher {
 public:
  ScanMatcher();

  void match(const Sweep& sweep_W);
  Pose map_from_estimate() const;  // X_MW

 private:
  // A wall has two states, its normal's yaw and its offset from `anchor_M`. A level has one, its height.
  struct Landmark {
    bool is_wall = false;
    Eigen::Index state = 0;
    Vec2 anchor_M = Vec2::Zero();
    Eigen::AlignedBox3d seen_M;
    double seen_s = 0;
  };
  struct Spot {
    Vec3 p_M;
    double time_s;
  };

  // How far a point lies off a landmark, and that distance's derivatives by the states that it depends on.
  struct Misfit {
    double distance_m = 0;
    std::vector<std::pair<Eigen::Index, double>> slopes;
  };

  void predict(const Sweep& sweep_W);
  std::optional<Misfit> misfit(const Landmark& landmark, const Vec3& p_M) const;
  bool correct(bool is_wall, const Vec3& p_M, double deviation_m);
  void add_spot(const Vec3& p_M);
  void add(Landmark landmark, const Eigen::VectorXd& values, const Eigen::MatrixXd& by_pose,
           const Eigen::VectorXd& deviations);
  void drop_stalest();

  // The vehicle's x and y in M; W's yaw, height and rate of yaw in M; then the landmarks.
  Eigen::VectorXd state_;
  Eigen::MatrixXd covariance_;
  std::vector<Landmark> landmarks_;
  std::deque<Spot> spots_;  // On walls that are not landmarks yet.
  std::optional<Vec3> origin_W_;
  double time_s_ = 0;
};

}  // namespace whimbrel::stairs
