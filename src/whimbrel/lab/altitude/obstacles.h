#pragma once

#include <map>
#include <vector>

#include "whimbrel/core/random.h"
#include "whimbrel/world/scene.h"

namespace whimbrel::altitude {

// The things of a world that a vehicle could fly into, for aiming cameras and routes at.
class Obstacles {
 public:
  Obstacles(const Scene& scene, double lowest_m);

  bool empty() const { return by_kind_.empty(); }

  // A kind is drawn first, so that a world's few poles are met as well as its many trees.
  const Eigen::AlignedBox3d& pick(Random& random) const;

  // The lowest surface under this point.
  double ground_at(const Vec2& point_W) const;

 private:
  const Scene& scene_;
  std::map<Kind, std::vector<Eigen::AlignedBox3d>> by_kind_;
  std::vector<Kind> kinds_;
};

}  // namespace whimbrel::altitude
