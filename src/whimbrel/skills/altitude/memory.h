#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "whimbrel/core/frames.h"
#include "whimbrel/core/pinhole.h"

namespace whimbrel::altitude {

// For each cell of a grid over the image: the depth up to which space is surely free, and the depths between
// which the nearest surface is thought to be. Of the rest, the frame says nothing.
struct DepthBands {
  struct Band {
    float free_m;
    float near_m;
    float far_m;
  };

  int columns = 0;
  int rows = 0;
  std::vector<Band> cells;

  // From the network's log depth and the log of its error's scale.
  static DepthBands from_network(const cv::Mat& log_depth, const cv::Mat& log_scale,
                                 const cv::Mat_<uint8_t>& in_view, double caution);
};

// What has been seen around the vehicle, in the route's frame: a block of cubes that moves along with it.
// New sightings outweigh old ones. That cures depth's uncertain scale, since the error in a roof's height
// shrinks to nothing as the camera comes level with it.
class Memory {
 public:
  static constexpr double kCellM = 0.4;
  static constexpr int kBehind = 9;
  static constexpr int kAhead = 54;
  static constexpr int kAside = 15;
  static constexpr int kBelow = 40;
  static constexpr int kAbove = 45;

  using Cell = Eigen::Array3i;
  static Cell cell_of(const Vec3& p_R) { return (p_R.array() / kCellM).round().cast<int>(); }
  static double metres(int cells) { return cells * kCellM; }

  // Forgets what the block leaves behind. Call it before the others.
  void move_to(const Vec3& p_R);
  const Cell& centre() const { return centre_; }

  // Updates the cubes up to `cells_aside` to either side of the centre.
  void see(const DepthBands& bands, const Pinhole& lens, const Pose& X_RC, int cells_aside);

  // A surface that a rangefinder has met.
  void touch(const Vec3& p_R);

  // The cell must lie within the block. One that has not been seen is neither.
  bool occupied(int x, int y, int z) const { return belief_[index(x, y, z)] > kOccupied; }
  bool free(int x, int y, int z) const { return belief_[index(x, y, z)] < kFree; }

 private:
  static constexpr int kSizeX = 64;
  static constexpr int kSizeY = 32;
  static constexpr int kSizeZ = 128;
  static constexpr float kOccupied = 0.1F;
  static constexpr float kFree = -0.3F;

  static size_t index(int x, int y, int z) {
    return ((x & (kSizeX - 1)) * kSizeY + (y & (kSizeY - 1))) * kSizeZ + (z & (kSizeZ - 1));
  }
  void forget(const Cell& low, const Cell& high);

  Cell centre_ = Cell::Zero();
  std::vector<float> belief_ = std::vector<float>(kSizeX * kSizeY * kSizeZ);  // -1 is free and 1 occupied.
};

}  // namespace whimbrel::altitude
