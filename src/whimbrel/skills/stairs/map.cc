#include "whimbrel/skills/stairs/map.h"

#include <algorithm>
#include <cstring>

namespace whimbrel::stairs {
namespace {

constexpr int kReach = 7;  // The most clearance, in cells.
constexpr int kRun = 16;   // Layers that one return changes, which is one vector register.
constexpr int kFarSquare = 4 * kReach * kReach;
constexpr double kFarthestM = 4;  // Further returns are placed too roughly for a doorway.
constexpr double kObstacleSpacingM = 0.06;
constexpr double kWidestFillM = 0.8;
constexpr double kSameLevelM = 0.6;
constexpr float kNewsWeight = 0.3F;

using Run = uint8_t __attribute__((vector_size(kRun)));

}  // namespace

Map::Map(const Vec2& centre, double low_z_m, double high_z_m)
    : corner_(cell_of({centre.x(), centre.y(), 0}) - Cell::Constant(kTileSide * kTilesAcross / 2)),
      low_z_m_(low_z_m),
      layers_(static_cast<int>((high_z_m - low_z_m) / kCellM) + kRun),
      tiles_(size_t{kTilesAcross} * kTilesAcross) {}

std::optional<Map::Place> Map::place_of(const Cell& cell) const {
  const auto x = static_cast<unsigned>(cell.x() - corner_.x());
  const auto y = static_cast<unsigned>(cell.y() - corner_.y());
  if (std::max(x, y) >= kTileSide * kTilesAcross) return std::nullopt;
  return Place{static_cast<int>(x / kTileSide + y / kTileSide * kTilesAcross),
               static_cast<int>(x % kTileSide + y % kTileSide * kTileSide)};
}

Map::Tile& Map::tile_at(const Place& place) {
  constexpr size_t kColumns = size_t{kTileSide} * kTileSide;
  std::unique_ptr<Tile>& tile = tiles_[place.tile];
  if (!tile)
    tile = std::make_unique<Tile>(std::vector<int>(kColumns, kNone),
                                  std::vector<uint8_t>(kColumns * layers_, kFarSquare));
  return *tile;
}

int Map::patch_at(const Cell& cell, double z_m, double within_m) const {
  const auto place = place_of(cell);
  if (!place || !tiles_[place->tile]) return kNone;
  int index = tiles_[place->tile]->first_patches[place->column];
  while (index != kNone && std::abs(patches_[index].z_m - z_m) > within_m) index = patches_[index].next;
  return index;
}

double Map::clearance_m(const Cell& cell, double z_m) const {
  const auto place = place_of(cell);
  const auto layer = static_cast<int>(std::floor((z_m - low_z_m_) / kCellM));
  if (!place || layer < kRun / 2 || layer >= layers_ - kRun / 2) return 0;
  if (!tiles_[place->tile]) return kMostClearanceM;
  return kCellM / 2 * std::sqrt(tiles_[place->tile]->squares[place->column * layers_ + layer]);
}

double Map::clearance_m(const Vec3& point) const {
  const Vec3 low = point - Vec3(kCellM / 2, kCellM / 2, 0);
  const Cell cell = cell_of(low);
  const Vec2 share = low.head<2>() / kCellM - cell.cast<double>();
  const auto row = [&](int y) {
    return std::lerp(clearance_m(cell + Cell(0, y), point.z()), clearance_m(cell + Cell(1, y), point.z()),
                     share.x());
  };
  return std::lerp(row(0), row(1), share.y());
}

bool Map::is_clear(const Cell& cell, double low_z_m, double high_z_m, double radius_m) const {
  for (int layer = 0; low_z_m + layer * kCellM < high_z_m; ++layer) {
    if (clearance_m(cell, low_z_m + layer * kCellM) < radius_m) return false;
  }
  return true;
}

void Map::add(const Sweep& sweep, const std::array<Profile, 2>& ahead_and_behind) {
  Vec3 last = sweep.origin;
  for (const Vec3& point : sweep.points) {
    if ((point - sweep.origin).norm() < kFarthestM && (point - last).norm() > kObstacleSpacingM)
      add_obstacle(last = point);
  }
  for (size_t side = 0; side < 2; ++side) add_profile(ahead_and_behind[side], earlier_[side]);
  earlier_ = ahead_and_behind;
}

// Distances are taken from the return itself, not from its cell, which a narrow doorway cannot afford.
void Map::add_obstacle(const Vec3& point) {
  const Vec3 in_cells = (point - Vec3(0, 0, low_z_m_)) / kCellM;
  const auto square = [&](int axis, int index) {
    return static_cast<int>(std::lrint(4 * std::pow(index + 0.5 - in_cells[axis], 2)));
  };
  const int first_layer = static_cast<int>(std::lround(in_cells.z())) - kRun / 2;
  if (first_layer < 0 || first_layer + kRun > layers_) return;
  const Cell first = cell_of(point) - Cell::Constant(kReach);
  Run upward{};
  std::array<int, 2 * kReach + 1> eastward{};
  for (int i = 0; i < kRun; ++i) upward[i] = std::min(square(2, first_layer + i), kFarSquare);
  for (int i = 0; i <= 2 * kReach; ++i) eastward[i] = square(0, first.x() + i);
  for (int y = first.y(); y <= first.y() + 2 * kReach; ++y) {
    const int northward = square(1, y);
    for (int i = 0; i <= 2 * kReach; ++i) {
      const int level = northward + eastward[i];
      const auto place = level < kFarSquare ? place_of({first.x() + i, y}) : std::nullopt;
      if (!place) continue;
      uint8_t* squares = &tile_at(*place).squares[place->column * layers_ + first_layer];
      const Run room = Run{} + static_cast<uint8_t>(kFarSquare - level);
      const Run fresh = (upward < room ? upward : room) + static_cast<uint8_t>(level);
      Run known;
      std::memcpy(&known, squares, kRun);
      known = fresh < known ? fresh : known;
      std::memcpy(squares, &known, kRun);
    }
  }
}

void Map::add_ground(const Vec3& point) {
  const Cell cell = cell_of(point);
  const auto z_m = static_cast<float>(point.z());
  if (const int index = patch_at(cell, z_m, kSameLevelM); index != kNone) {
    patches_[index].z_m += kNewsWeight * (z_m - patches_[index].z_m);
  } else if (const auto place = place_of(cell)) {
    int& first = tile_at(*place).first_patches[place->column];
    patches_.push_back({.cell = cell, .z_m = z_m, .next = first});
    first = static_cast<int>(patches_.size()) - 1;
  }
}

// The ground between this profile and the last is filled in where the two agree. It is never spread
// outwards, so what is mapped stops short of an edge.
void Map::add_profile(const Profile& profile, const Profile& earlier) {
  const std::vector<Vec3>& ground = profile.ground;
  const size_t count = std::min(ground.size(), static_cast<size_t>(kFarthestM / Profile::kSpacingM));
  for (size_t half_step = 0; half_step + 1 < 2 * count; ++half_step) {
    const size_t i = half_step / 2;
    const size_t j = (half_step + 1) / 2;
    const Vec3 from = (ground[i] + ground[j]) / 2;
    add_ground(from);
    if (j >= earlier.ground.size()) continue;
    const Vec3 across = (earlier.ground[i] + earlier.ground[j]) / 2 - from;
    const double width_m = across.head<2>().norm();
    if (width_m > kWidestFillM || std::abs(across.z()) > std::min(0.1 + 0.7 * width_m, 0.3)) continue;
    const int steps = static_cast<int>(width_m / (0.7 * kCellM)) + 1;
    for (int step = 1; step < steps; ++step) add_ground(from + across * step / steps);
  }
  if (profile.end == Profile::End::kUnknown || count < ground.size()) return;
  for (int i = 0; i < 25; ++i) {
    const int index = patch_at(cell_of(ground.back()) + Cell(i % 5 - 2, i / 5 - 2), ground.back().z(), 0.3);
    if (index != kNone) patches_[index].end = std::max(patches_[index].end, profile.end);
  }
}

}  // namespace whimbrel::stairs
