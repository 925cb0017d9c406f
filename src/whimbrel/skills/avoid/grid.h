#pragma once

#include <algorithm>
#include <vector>

#include "whimbrel/core/frames.h"

namespace whimbrel::avoid {

// Nodes that fill a box, its faces included. Values are kept beside it, at each node's index. Spare places
// surround the nodes, so that each neighbour is a fixed offset away and rows are whole SIMD vectors.
struct Grid {
  static constexpr double kStep_m = 0.25;
  static constexpr int kLanes = 4;
  using Lanes = Eigen::Array<float, kLanes, 1>;

  explicit Grid(const Eigen::AlignedBox3d& box)
      : bounds(box),
        count(((box.sizes().array() / kStep_m).round().cast<int>() + 1).max(2)),
        step_m(box.sizes().array().max(1e-3) / (count - 1).cast<double>()),
        row((count.y() / kLanes + 1) * kLanes),
        slab(row * (count.z() + 1)) {}

  size_t size() const { return index(count.x() + 1, 0, 0); }
  int index(int x, int y, int z) const { return (x + 1) * slab + (z + 1) * row + y; }
  double at(int axis, int node) const { return bounds.min()[axis] + node * step_m[axis]; }
  Vec3 clamped(const Vec3& point) const { return point.cwiseMax(bounds.min()).cwiseMin(bounds.max()); }

  // The first node from `low_m` on, and the one after the last up to `high_m`.
  std::pair<int, int> between(int axis, double low_m, double high_m) const {
    const auto node = [&](double value_m) {
      return static_cast<int>(
          std::clamp(std::ceil((value_m - bounds.min()[axis]) / step_m[axis]), 0.0, 1.0 * count[axis]));
    };
    return {node(low_m), node(high_m)};
  }

  float interpolate(const std::vector<float>& values, const Vec3& point) const {
    const Eigen::Array3d place = (clamped(point) - bounds.min()).array() / step_m;
    const Eigen::Array3i low = place.cast<int>().min(count - 2);
    const Eigen::Array3f share = (place - low.cast<double>()).cast<float>();
    const auto mix = [](float a, float b, float t) { return a + t * (b - a); };
    const auto column = [&](int x, int y) {
      const int node = index(low.x() + x, low.y() + y, low.z());
      return mix(values[node], values[node + row], share.z());
    };
    return mix(mix(column(0, 0), column(0, 1), share.y()), mix(column(1, 0), column(1, 1), share.y()),
               share.x());
  }

  Eigen::AlignedBox3d bounds;
  Eigen::Array3i count;
  Eigen::Array3d step_m;
  int row;   // Places from one z to the next.
  int slab;  // And from one x to the next.
};

}  // namespace whimbrel::avoid
