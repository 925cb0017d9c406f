#include "whimbrel/world/generate/site.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace whimbrel {
namespace {

constexpr int kCells = 36;
constexpr float kCellM = 6;

Spot heading(float yaw_rad) { return {std::cos(yaw_rad), std::sin(yaw_rad)}; }

// A crown may hang over its neighbours, so a tree claims less than it covers.
Lot footprint_of(const Object& object, const Spot& spot, float yaw_rad, float scale) {
  Spot half = Spot::Zero();
  for (const Mesh& mesh : *object.shape) {
    for (const Point& p : mesh.positions) half = half.cwiseMax(p.head<2>().cwiseAbs());
    if (object.kind == Kind::kPole) break;
  }
  return {spot, half * scale * (object.kind == Kind::kTree ? 0.5F : 1), yaw_rad};
}

std::array<Spot, 4> corners_of(const Lot& lot) {
  const float x = lot.half.x();
  const float y = lot.half.y();
  return {lot.at(-x, -y), lot.at(x, -y), lot.at(x, y), lot.at(-x, y)};
}

}  // namespace

Spot Lot::at(float along_m, float across_m) const {
  const Spot x = heading(yaw_rad);
  return centre + along_m * x + across_m * Spot(-x.y(), x.x());
}

bool Lot::overlaps(const Lot& other) const {
  const Spot apart = other.centre - centre;
  if (apart.squaredNorm() > 2 * (half.squaredNorm() + other.half.squaredNorm())) return false;
  for (const float angle : {yaw_rad, yaw_rad + kRightAngle, other.yaw_rad, other.yaw_rad + kRightAngle}) {
    const float reach = heading(angle - yaw_rad).cwiseAbs().dot(half) +
                        heading(angle - other.yaw_rad).cwiseAbs().dot(other.half);
    if (std::abs(apart.dot(heading(angle))) >= reach) return false;
  }
  return true;
}

Terrain::Terrain(const std::function<float(const Spot&)>& height_m) {
  for (int row = 0; row <= kCells; ++row) {
    for (int column = 0; column <= kCells; ++column) {
      const Spot spot = kCellM * Spot(column - kCells / 2.0F, row - kCells / 2.0F);
      // The rim dips under the level ground around it.
      const float inland = std::min(1.0F, (kCells * kCellM / 2 - spot.cwiseAbs().maxCoeff()) / 30);
      heights_m_.push_back(std::lerp(-0.2F, height_m(spot), inland * inland * (3 - 2 * inland)));
    }
  }
}

Point Terrain::vertex(int column, int row) const {
  return {kCellM * (column - kCells / 2.0F), kCellM * (row - kCells / 2.0F),
          heights_m_[std::clamp(row, 0, kCells) * (kCells + 1) + std::clamp(column, 0, kCells)]};
}

float Terrain::height_at(const Spot& spot) const {
  if (heights_m_.empty()) return 0;
  const Spot grid = (spot / kCellM).array() + kCells / 2.0F;
  const int column = static_cast<int>(std::floor(grid.x()));
  const int row = static_cast<int>(std::floor(grid.y()));
  const float x = grid.x() - column;
  const float y = grid.y() - row;
  const float corner = x > y ? vertex(column + 1, row).z() : vertex(column, row + 1).z();
  return std::max(0.0F, (1 - std::max(x, y)) * vertex(column, row).z() + std::abs(x - y) * corner +
                            std::min(x, y) * vertex(column + 1, row + 1).z());
}

void Terrain::add_to(Mesh& mesh, float lowest_m, float highest_m) const {
  for (int row = 0; row <= kCells; ++row) {
    for (int column = 0; column <= kCells; ++column) {
      const Point east = vertex(column + 1, row) - vertex(column - 1, row);
      const Point north = vertex(column, row + 1) - vertex(column, row - 1);
      const Point p = vertex(column, row);
      mesh.positions.push_back(p);
      mesh.normals.push_back(east.cross(north).normalized());
      mesh.uvs.emplace_back(p.x(), -p.y());
      if (row == 0 || column == 0) continue;
      const uint32_t last = mesh.positions.size() - 1;
      const uint32_t first = last - kCells - 2;
      for (const std::array<uint32_t, 3>& corners :
           {std::array{first, first + 1, last}, std::array{first, last, last - 1}}) {
        const float middle = (heights_m_[corners[0]] + heights_m_[corners[1]] + heights_m_[corners[2]]) / 3;
        if (middle >= lowest_m && middle < highest_m) mesh.triangles.push_back(corners);
      }
    }
  }
}

float Site::lowest_ground(const Lot& lot) const {
  float lowest = terrain.height_at(lot.centre);
  for (const Spot& corner : corners_of(lot)) lowest = std::min(lowest, terrain.height_at(corner));
  return lowest;
}

void Site::put(Object object, const Spot& spot, float yaw_rad, float scale) {
  float z = 0;
  if (object.kind == Kind::kTree) z = terrain.height_at(spot);
  if (object.kind != Kind::kTree && object.kind != Kind::kGround) {
    z = lowest_ground(footprint_of(object, spot, yaw_rad, scale));
  }
  object.name = fmt::format("{} {}", object.name, objects.size());
  object.X_WO = Eigen::Translation3f(spot.x(), spot.y(), z) * Eigen::AngleAxisf(yaw_rad, Point::UnitZ()) *
                Eigen::Scaling(scale);
  objects.push_back(std::move(object));
}

bool Site::reserve(const Lot& lot, bool on_road) {
  const auto outside = [](const Spot& corner) { return corner.cwiseAbs().maxCoeff() > kHalfSize; };
  const auto in_the_way = [&](const Lot& other) { return lot.overlaps(other); };
  if (std::ranges::any_of(corners_of(lot), outside) || std::ranges::any_of(taken_, in_the_way) ||
      (!on_road && std::ranges::any_of(roads, in_the_way)) || lowest_ground(lot) < shore_m) {
    return false;
  }
  taken_.push_back(lot);
  return true;
}

bool Site::place(const Object& object, const Spot& spot, float yaw_rad, float scale, bool on_road) {
  if (!reserve(footprint_of(object, spot, yaw_rad, scale), on_road)) return false;
  put(object, spot, yaw_rad, scale);
  return true;
}

Spot Site::any_spot(const Lot& area) {
  const float along = designer.between(-1, 1);
  return area.at(along * area.half.x(), designer.between(-1, 1) * area.half.y());
}

void Site::find_room(const Object& object, const Lot& area, float scale) {
  Lot lot = footprint_of(object, Spot::Zero(), 0, scale);
  for (int attempt = 0; attempt < 8; ++attempt) {
    const bool square = object.kind != Kind::kTree && designer.chance(0.6);
    lot.yaw_rad = area.yaw_rad + kRightAngle * (square ? designer.integer(0, 3) : designer.between(0, 4));
    lot.centre = any_spot(area);
    if (reserve(lot)) return put(object, lot.centre, lot.yaw_rad, scale);
  }
}

void Site::scatter(int count, const std::function<Object()>& design, const Lot& area) {
  for (int i = 0; i < count; ++i) find_room(design(), area, 1);
}

void Site::scatter_copies(int count, const std::vector<Object>& kinds, const Lot& area) {
  for (int i = 0; i < count; ++i) {
    const Object& object = designer.pick(kinds);
    find_room(object, area, designer.between(0.65, 1.1));
  }
}

}  // namespace whimbrel
