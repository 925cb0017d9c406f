#pragma once

#include <array>
#include <memory>

#include "whimbrel/skills/stairs/profile.h"

namespace whimbrel::stairs {

// Ground that has been seen, at any number of levels, and the distance from everywhere to the nearest return.
// A beam that gets no answer adds nothing, so glass and black surfaces never pass for free space.
class Map {
 public:
  static constexpr double kCellM = 0.1;
  static constexpr double kMostClearanceM = 0.7;
  static constexpr int kNone = -1;

  using Cell = Eigen::Vector2i;

  // One level of one cell.
  struct Patch {
    Cell cell;
    float z_m = 0;
    Profile::End end = Profile::End::kUnknown;
    int next = kNone;  // In the same cell.

    Vec3 position() const { return {(cell.x() + 0.5) * kCellM, (cell.y() + 0.5) * kCellM, z_m}; }
  };

  // It covers 100 m around `centre`, between two heights.
  Map(const Vec2& centre, double low_z_m, double high_z_m);

  void add(const Sweep& sweep, const std::array<Profile, 2>& ahead_and_behind);

  static Cell cell_of(const Vec3& point) { return (point.head<2>() / kCellM).array().floor().cast<int>(); }

  const std::vector<Patch>& patches() const { return patches_; }
  int patch_at(const Cell& cell, double z_m, double within_m) const;

  double clearance_m(const Cell& cell, double z_m) const;
  double clearance_m(const Vec3& point) const;  // Interpolated over the ground.
  bool is_clear(const Cell& cell, double low_z_m, double high_z_m, double radius_m) const;

 private:
  static constexpr int kTileSide = 16;
  static constexpr int kTilesAcross = 128;

  struct Tile {
    std::vector<int> first_patches;
    std::vector<uint8_t> squares;  // Of the distance in half cells. Each cell's column is contiguous.
  };
  struct Place {
    int tile;
    int column;
  };

  std::optional<Place> place_of(const Cell& cell) const;
  Tile& tile_at(const Place& place);
  void add_obstacle(const Vec3& point);
  void add_ground(const Vec3& point);
  void add_profile(const Profile& profile, const Profile& earlier);

  Cell corner_;
  double low_z_m_;
  int layers_;
  std::vector<std::unique_ptr<Tile>> tiles_;
  std::vector<Patch> patches_;
  std::array<Profile, 2> earlier_;
};

}  // namespace whimbrel::stairs
