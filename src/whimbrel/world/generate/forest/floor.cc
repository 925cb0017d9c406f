// The forest's hills, and the mesh that shows the trails on them.

#include <algorithm>
#include <cmath>

#include "whimbrel/world/generate/forest/parts.h"

namespace whimbrel::forest {
namespace {

constexpr double kCellM = 2;
constexpr int kFineSteps = 5;    // A cell near a trail is cut this many times along each side.
constexpr double kLiftM = 0.02;  // Clear of the ground that the forest is added to.

double ease(double share) {
  share = std::clamp(share, 0.0, 1.0);
  return share * share * (3 - 2 * share);
}

// How much of the ground is bare trail: one half at its edge, less where it is faint.
float trodden_share(const TrailMap& map, const Vec2& spot, const Waves& fraying, bool crisp) {
  const auto [station, distance_m] = map.nearest(spot);
  const double inside_m = station->width_m / 2 - distance_m;
  if (crisp) return static_cast<float>(std::clamp(0.5 + 2 * inside_m, 0.0, 1.0));
  const double frayed = fraying.at(spot) - 0.5;
  const double most = 1 - station->faintness * (0.48 + 0.5 * frayed);
  return static_cast<float>(std::clamp(0.55 + 1.1 * inside_m + 0.7 * frayed, 0.0, std::min(most, 1.0)));
}

}  // namespace

Ground::Ground(const TrailMap& map, const ForestOptions& options, Random random) {
  for (const Trail& trail : map.trails) {
    for (const Trail::Station& station : trail.stations) bounds_.extend(station.point_W.head<2>());
  }
  bounds_ = {bounds_.min().array() - kReachM, bounds_.max().array() + kReachM};
  cells_ = (bounds_.sizes() / kCellM).array().ceil().cast<int>();
  const Waves hills(random, 55, 170);
  const Waves bumps(random, 9, 25);
  const double relief_m = options.plain && random.chance(0.7) ? 0 : random.uniform(2, 16);
  for (int row = 0; row <= cells_.y(); ++row) {
    for (int column = 0; column <= cells_.x(); ++column) {
      const Vec2 spot = corner(column, row);
      const double distance_m = map.nearest(spot).distance_m;
      const double from_ends_m = std::min(spot.x(), map.end_W().x() - spot.x()) - kCellM;
      const double height_m = relief_m * hills.at(spot) * ease(from_ends_m / 70) +
                              std::min(relief_m, 0.6) * bumps.at(spot) * ease(from_ends_m / 8);
      distances_m_.push_back(distance_m);
      heights_m_.push_back(kLiftM + height_m * ease((kReachM - 2 * kCellM - distance_m) / 8));
    }
  }
}

size_t Ground::index(int column, int row) const {
  return std::clamp(row, 0, cells_.y()) * (cells_.x() + 1) + std::clamp(column, 0, cells_.x());
}

Vec2 Ground::corner(int column, int row) const { return bounds_.min() + kCellM * Vec2(column, row); }

// Each cell is two flat triangles, so a cell that is cut finer still meets its neighbours.
Point Ground::at(const Vec2& spot) const {
  const Vec2 grid = (spot - bounds_.min()) / kCellM;
  const int column = static_cast<int>(grid.x());
  const int row = static_cast<int>(grid.y());
  const double x = grid.x() - column;
  const double y = grid.y() - row;
  const double z = (1 - std::max(x, y)) * heights_m_[index(column, row)] +
                   std::abs(x - y) * heights_m_[x > y ? index(column + 1, row) : index(column, row + 1)] +
                   std::min(x, y) * heights_m_[index(column + 1, row + 1)];
  return Vec3(spot.x(), spot.y(), z).cast<float>();
}

double Ground::rough_distance_m(const Vec2& spot) const {
  const Eigen::Array2i grid = ((spot - bounds_.min()) / kCellM).array().round().cast<int>();
  return distances_m_[index(grid.x(), grid.y())];
}

Object Ground::build(const TrailMap& map, const Surface& surface, bool crisp, Random random) const {
  const Waves fraying(random, 1.2, 5);
  Assembly model;
  Mesh& mesh = model.add(surface);
  const auto add_cell = [&](const Vec2& origin, uint32_t steps) {
    const uint32_t first = mesh.positions.size();
    for (uint32_t i = 0; i < (steps + 1) * (steps + 1); ++i) {
      const uint32_t across = i % (steps + 1);
      const uint32_t up = i / (steps + 1);
      const Vec2 spot = origin + Vec2(across, up) * kCellM / steps;
      mesh.positions.push_back(at(spot));
      mesh.uvs.emplace_back(spot.cast<float>());
      mesh.overlay_shares.push_back(steps > 1 ? trodden_share(map, spot, fraying, crisp) : 0);
      if (across == 0 || up == 0) continue;
      const uint32_t last = first + i;
      mesh.triangles.push_back({last - steps - 2, last - steps - 1, last});
      mesh.triangles.push_back({last - steps - 2, last, last - 1});
    }
  };
  for (int row = 0; row < cells_.y(); ++row) {
    for (int column = 0; column < cells_.x(); ++column) {
      if (distances_m_[index(column, row)] > kReachM) continue;
      bool fine = distances_m_[index(column, row)] < 3 * kCellM;
      if (fine) {
        const auto [station, distance_m] = map.nearest(corner(column, row) + Vec2::Constant(kCellM / 2));
        fine = distance_m < station->width_m / 2 + kCellM;
      }
      add_cell(corner(column, row), fine ? kFineSteps : 1);
    }
  }
  return model.finish("forest floor", Kind::kGround);
}

}  // namespace whimbrel::forest
