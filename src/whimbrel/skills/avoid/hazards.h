#pragma once

// How dangerous each place around the vehicle is for its centre.

#include <vector>

#include "whimbrel/skills/avoid/grid.h"
#include "whimbrel/skills/avoid/options.h"
#include "whimbrel/skills/avoid/tracker.h"

namespace whimbrel::avoid {

class Hazards {
 public:
  // Covers the part of the corridor that is near `p_R`.
  Hazards(const Eigen::AlignedBox3d& corridor_R, const Vec3& p_R, const Options& options);

  // Whatever holds an object up is unseen, so all below it counts as solid too.
  void add_tracks(const std::vector<Track>& tracks, double floor_m);
  void add_points(const std::vector<Vec3>& points_R);

  const Grid& grid() const { return grid_; }
  const std::vector<float>& touch() const { return touch_; }  // The chance of touching something.

  // 0 at the wanted clearance and 1 on touching; it goes on rising inside.
  const std::vector<float>& closeness() const { return closeness_; }

 private:
  // Returns the nodes along x that it may have changed, as `Grid::between` does.
  std::pair<int, int> add_solid(const Solid& solid, double chance, double skirt_m, std::vector<float>& touch,
                                std::vector<float>& closeness) const;
  void raise(size_t node, const Grid::Lanes& touch, const Grid::Lanes& closeness);

  Grid grid_;
  double radius_m_;
  double clearance_m_;
  std::vector<float> touch_;
  std::vector<float> closeness_;
};

}  // namespace whimbrel::avoid
