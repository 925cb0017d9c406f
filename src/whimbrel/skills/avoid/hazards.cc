#include "whimbrel/skills/avoid/hazards.h"

#include <algorithm>
#include <cmath>

namespace whimbrel::avoid {
namespace {

constexpr double kAhead_m = 8;
constexpr double kBehind_m = 2;
constexpr double kAboveAndBelow_m = 2;
constexpr double kHalfHeight_m = 0.15;  // The vehicle's, when tilted.
constexpr float kTouching_m = 0.2F;     // A smaller gap may be none, given drift and gusts.
constexpr float kCorners = 1.15F;       // A box's corners stand out of its oval.
constexpr double kFurniture_m = 0.3;    // A table is wider than the box on it.

// The closeness anywhere over an object. One that was missed may stand on it, so round is better than over.
constexpr float kUnseenAbove = 0.25F;

Eigen::AlignedBox3d window(const Eigen::AlignedBox3d& corridor_R, const Vec3& p_R) {
  // Nodes stay where they are as the vehicle moves, so that its choices do not flicker.
  const Vec3 inside_R = p_R.cwiseMax(corridor_R.min()).cwiseMin(corridor_R.max());
  const Vec3 node_R = (inside_R / Grid::kStep_m).array().round() * Grid::kStep_m;
  return corridor_R.intersection(
      {node_R - Vec3(kBehind_m, 1e3, kAboveAndBelow_m), node_R + Vec3(kAhead_m, 1e3, kAboveAndBelow_m)});
}

using Lanes = Grid::Lanes;

Eigen::Map<Lanes> lanes_at(std::vector<float>& values, size_t node) { return Lanes::Map(&values[node]); }

// Of the nodes from `y` on.
Lanes offsets_m(const Grid& grid, int y, double from_m) {
  return static_cast<float>(grid.at(1, y) - from_m) + static_cast<float>(grid.step_m.y()) * Lanes(0, 1, 2, 3);
}

EIGEN_ALWAYS_INLINE Lanes gap_m(const Lanes& aside_m, double above_m) {
  const auto above = static_cast<float>(above_m);
  return above > 0 ? Lanes((aside_m.max(0.F).square() + above * above).sqrt()) : Lanes(aside_m.max(above));
}

EIGEN_ALWAYS_INLINE Lanes touch_at(const Lanes& gap_m) {
  return (1 - gap_m * (1 / kTouching_m)).max(0.F).min(1.F);
}

EIGEN_ALWAYS_INLINE Lanes closeness_at(const Lanes& gap_m, float per_clearance_m) {
  return (1 - gap_m * per_clearance_m).max(0.F).square();
}

bool stands_on_furniture(const Track& track, const std::vector<Track>& tracks, double floor_m) {
  const Solid& solid = track.placement.likeliest;
  return solid.bottom_m > floor_m + 0.5 && std::ranges::none_of(tracks, [&](const Track& other) {
           const Solid& under = other.placement.likeliest;
           return under.bottom_m < solid.bottom_m - 0.1 &&
                  (under.centre_R - solid.centre_R).norm() <
                      under.radius_m + 0.3 + track.placement.deviation_m;
         });
}

}  // namespace

Hazards::Hazards(const Eigen::AlignedBox3d& corridor_R, const Vec3& p_R, const Options& options)
    : grid_(window(corridor_R, p_R)),
      radius_m_(options.radius_m),
      clearance_m_(options.clearance_m),
      touch_(grid_.size()),
      closeness_(grid_.size()) {}

std::pair<int, int> Hazards::add_solid(const Solid& solid, double chance, double skirt_m,
                                       std::vector<float>& touch, std::vector<float>& closeness) const {
  const double outer_m =
      kCorners * (solid.radius_m + solid.stretch_m.norm()) + skirt_m + radius_m_ + clearance_m_;
  const auto [first_x, end_x] = grid_.between(0, solid.centre_R.x() - outer_m, solid.centre_R.x() + outer_m);
  const auto [first_y, end_y] = grid_.between(1, solid.centre_R.y() - outer_m, solid.centre_R.y() + outer_m);
  const auto share = static_cast<float>(chance);
  const auto skirt = static_cast<float>(skirt_m);
  const auto per_clearance_m = static_cast<float>(1 / clearance_m_);
  const auto least_m = static_cast<float>(kCorners * solid.radius_m + radius_m_);
  const Eigen::Vector2f stretch_m = kCorners * solid.stretch_m.cast<float>();
  for (int x = first_x; x < end_x; ++x) {
    const auto ahead_m = static_cast<float>(grid_.at(0, x) - solid.centre_R.x());
    for (int y = first_y / Grid::kLanes * Grid::kLanes; y < end_y; y += Grid::kLanes) {
      const Lanes left_m = offsets_m(grid_, y, solid.centre_R.y());
      const Lanes squared = (left_m.square() + ahead_m * ahead_m).max(1e-9F);
      const Lanes stretched_m =  // As in `Solid::reach_m`.
          (stretch_m.x() * (ahead_m * ahead_m - left_m.square()) + 2 * stretch_m.y() * ahead_m * left_m) /
          squared;
      const Lanes aside_m = squared.sqrt() - least_m - stretched_m;
      if (aside_m.minCoeff() > clearance_m_ + skirt_m) continue;
      const Lanes overhead = kUnseenAbove * closeness_at(aside_m.max(0.F), per_clearance_m);
      for (int z = 0; z < grid_.count.z(); ++z) {
        const double under_m = grid_.at(2, z) - kHalfHeight_m;
        Lanes free_m = gap_m(aside_m, under_m - solid.top_m);
        if (skirt > 0) free_m = free_m.min(gap_m(aside_m - skirt, under_m - solid.bottom_m));
        const int node = grid_.index(x, y, z);
        const Lanes own = closeness_at(free_m, per_clearance_m);
        lanes_at(touch, node) += share * touch_at(free_m);
        lanes_at(closeness, node) += share * (own + overhead * (1 - own).max(0.F));
      }
    }
  }
  return {first_x, end_x};
}

void Hazards::add_tracks(const std::vector<Track>& tracks, double floor_m) {
  std::vector<float> touch(grid_.size());
  std::vector<float> closeness(grid_.size());
  for (const Track& track : tracks) {
    if (track.belief() == 0) continue;
    const double skirt_m = stands_on_furniture(track, tracks, floor_m) ? kFurniture_m : 0;
    const Vec2 seen_from_R = track.views.back().camera.X_RC.position.head<2>();
    int first_x = grid_.count.x();
    int end_x = 0;
    for (auto [solid, chance] : track.placement.guesses) {
      // An outline says little of how far back the object goes.
      solid.centre_R += 0.3 * solid.radius_m * (solid.centre_R - seen_from_R).normalized();
      if (!track.placement.top_seen) solid.top_m += 0.5;
      const auto [first, end] = add_solid(solid, chance * track.belief(), skirt_m, touch, closeness);
      first_x = std::min(first_x, first);
      end_x = std::max(end_x, end);
    }
    // The boxes of a stack err alike, so their chances must not add up.
    for (int node = grid_.index(first_x, 0, 0); node < grid_.index(end_x, 0, 0); node += Grid::kLanes) {
      raise(node, lanes_at(touch, node), lanes_at(closeness, node));
      lanes_at(touch, node) = lanes_at(closeness, node) = 0;
    }
  }
}

void Hazards::raise(size_t node, const Lanes& touch, const Lanes& closeness) {
  lanes_at(touch_, node) = lanes_at(touch_, node).max(touch);
  lanes_at(closeness_, node) = lanes_at(closeness_, node).max(closeness);
}

void Hazards::add_points(const std::vector<Vec3>& points_R) {
  const double aside_m = radius_m_ + clearance_m_;
  const double above_m = kHalfHeight_m + clearance_m_;
  std::vector<float> gaps_m(grid_.size(), static_cast<float>(clearance_m_));
  for (const Vec3& point_R : points_R) {
    const auto [first_x, end_x] = grid_.between(0, point_R.x() - aside_m, point_R.x() + aside_m);
    const auto [first_y, end_y] = grid_.between(1, point_R.y() - aside_m, point_R.y() + aside_m);
    const auto [first_z, end_z] = grid_.between(2, point_R.z() - above_m, point_R.z() + above_m);
    for (int x = first_x; x < end_x && first_z < end_z; ++x) {
      const auto ahead_m = static_cast<float>(grid_.at(0, x) - point_R.x());
      for (int y = first_y / Grid::kLanes * Grid::kLanes; y < end_y; y += Grid::kLanes) {
        const Lanes level_m = (offsets_m(grid_, y, point_R.y()).square() + ahead_m * ahead_m).sqrt() -
                              static_cast<float>(radius_m_);
        for (int z = first_z; z < end_z; ++z) {
          Eigen::Map<Lanes> least_m = lanes_at(gaps_m, grid_.index(x, y, z));
          least_m = least_m.min(gap_m(level_m, std::abs(grid_.at(2, z) - point_R.z()) - kHalfHeight_m));
        }
      }
    }
  }
  for (size_t node = 0; node < gaps_m.size(); node += Grid::kLanes) {
    const Lanes least_m = lanes_at(gaps_m, node);
    raise(node, touch_at(least_m), closeness_at(least_m, static_cast<float>(1 / clearance_m_)));
  }
}

}  // namespace whimbrel::avoid
