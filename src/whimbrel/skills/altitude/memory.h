#pragma once

#include <cstdint>
#include <vector>

#include "whimbrel/skills/altitude/depth_bands.h"

namespace whimbrel::altitude {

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

  // Space that is known to be free by other means.
  void clear(const Eigen::AlignedBox3d& box_R);

  // A surface that a rangefinder has met.
  void touch(const Vec3& p_R);

  // The cell must lie within the block. One that has not been seen is neither.
  bool occupied(int x, int y, int z) const { return belief_[index(x, y, z)] > kOccupied; }
  bool free(int x, int y, int z) const { return belief_[index(x, y, z)] < kFree; }

  bool cleared(int x, int y, int z) const {
    return seen_against_sky_[index(x, y, z)] >= kSkySightings && !occupied(x, y, z);
  }

  // The highest occupied cube straight below the centre.
  std::optional<double> surface_below_m() const;

 private:
  static constexpr int kSkySightings = 2;
  static constexpr int kSizeX = 64;
  static constexpr int kSizeY = 32;
  static constexpr int kSizeZ = 128;
  static constexpr float kOccupied = 0.1F;
  static constexpr float kFree = -0.3F;

  static size_t index(int x, int y, int z) {
    return ((x & (kSizeX - 1)) * kSizeY + (y & (kSizeY - 1))) * kSizeZ + (z & (kSizeZ - 1));
  }
  void fill(const Cell& low, const Cell& high, float belief);

  Cell centre_ = Cell::Zero();
  std::vector<float> belief_ = std::vector<float>(kSizeX * kSizeY * kSizeZ);  // -1 is free and 1 occupied.
  std::vector<uint8_t> seen_against_sky_ = std::vector<uint8_t>(belief_.size());  // In how many frames.
};

}  // namespace whimbrel::altitude
