#include "whimbrel/skills/stairs/terrain.h"

#include <algorithm>

namespace whimbrel::stairs {
namespace {

constexpr double kHighestStepM = 0.28;
constexpr double kLowestFlightM = 0.45;
constexpr double kAmpleHeadroomM = 0.5;
constexpr double kBeyondEdgeM = 0.08;  // The true edge lies about this far outside the last cell's centre.
constexpr double kGuardedM = 0.3;
constexpr double kLevelM = 0.07;

}  // namespace

Terrain::Terrain(const Map& map, double low_z_m, double high_z_m, const Options& options)
    : map_(map), options_(options), nodes_(map.patches().size()) {
  const std::array<Map::Cell, 4> sides = {Map::Cell(1, 0), Map::Cell(0, 1), Map::Cell(-1, 0),
                                          Map::Cell(0, -1)};
  const auto inside = [&](int index) {
    return index != Map::kNone && map.patches()[index].z_m >= low_z_m && map.patches()[index].z_m <= high_z_m;
  };
  std::vector<int> edges;
  for (int index = 0; index < std::ssize(nodes_); ++index) {
    if (!inside(index)) continue;
    const Map::Patch& patch = map.patches()[index];
    Node& node = nodes_[index];
    for (size_t side = 0; side < sides.size(); ++side) {
      const int other = map.patch_at(patch.cell + sides[side], patch.z_m, kHighestStepM);
      if (inside(other)) node.beside[side] = other;
    }
    if (std::ranges::count(node.beside, Map::kNone) == 0) continue;
    node.nearest_edge = index;
    node.edge_m = 0;
    edges.push_back(index);
  }
  measure_edges(std::move(edges));
}

void Terrain::measure_edges(std::vector<int> queue) {
  for (size_t next = 0; next < queue.size(); ++next) {
    const Node& from = nodes_[queue[next]];
    const Map::Cell& edge = map_.patches()[from.nearest_edge].cell;
    for (const int index : from.beside) {
      if (index == Map::kNone) continue;
      const auto edge_m =
          static_cast<float>(Map::kCellM * std::sqrt((map_.patches()[index].cell - edge).squaredNorm()));
      if (edge_m >= nodes_[index].edge_m) continue;
      nodes_[index].nearest_edge = from.nearest_edge;
      nodes_[index].edge_m = edge_m;
      queue.push_back(index);
    }
  }
}

// It ducks for as long as that gains clearance, which it does under a ceiling but not beside a wall or a
// rail.
Terrain::Airspace Terrain::airspace(int index) const {
  const Map::Patch& patch = map_.patches()[index];
  double z_m = patch.z_m + options_.height_m;
  double clearance_m = map_.clearance_m(patch.cell, z_m);
  while (clearance_m < kAmpleHeadroomM && z_m - Map::kCellM > patch.z_m + kLowestFlightM) {
    const double lower_m = map_.clearance_m(patch.cell, z_m - Map::kCellM);
    if (lower_m < clearance_m + 0.4 * Map::kCellM) break;
    z_m -= Map::kCellM;
    clearance_m = lower_m;
  }
  // Where the lidar sees what ends the ground, the clearance is the better measure.
  const Node& node = nodes_[index];
  const bool guarded = node.edge_m < clearance_m && is_guarded(node.nearest_edge);
  return {z_m, clearance_m, std::min(clearance_m, node.edge_m + (guarded ? 2 : 1) * kBeyondEdgeM)};
}

bool Terrain::is_guarded(int edge) const {
  const Map::Patch& patch = map_.patches()[edge];
  return std::min(map_.clearance_m(patch.cell, patch.z_m + 0.6),
                  map_.clearance_m(patch.cell, patch.z_m + 1)) <= kGuardedM;
}

bool Terrain::is_frontier(int edge) const {
  return map_.patches()[edge].end != Profile::End::kCliff && !is_guarded(edge);
}

bool Terrain::can_land_on(int index) const {
  const Vec3 spot = map_.patches()[index].position();
  const double radius_m = options_.radius_m + 0.12;
  for (int i = 0; i < 8; ++i) {
    const Vec2 out = radius_m * direction_of(i * kPi / 4);
    if (map_.patch_at(Map::cell_of(spot + Vec3(out.x(), out.y(), 0)), spot.z(), kLevelM) == Map::kNone)
      return false;
  }
  return map_.is_clear(Map::cell_of(spot), spot.z() + radius_m + 0.15, airspace(index).z_m, radius_m);
}

}  // namespace whimbrel::stairs
