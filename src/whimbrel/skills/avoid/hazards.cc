#include "whimbrel/skills/avoid/hazards.h"

#include <algorithm>
#include <cmath>

namespace whimbrel::avoid {
namespace {

constexpr double kAhead_m = 8;
constexpr double kBehind_m = 2;
constexpr double kAboveAndBelow_m = 2;
constexpr double kHalfHeight_m = 0.15;  // The vehicle's, when tilted.
constexpr double kTouching_m = 0.2;     // A smaller gap may be none, given drift and gusts.
constexpr double kCorners = 1.15;       // A box's corners stand out of its oval.
constexpr double kFurniture_m = 0.3;    // A table is wider than the box on it.

// The closeness anywhere over an object. One that was missed may stand on it, so round is better than over.
constexpr double kUnseenAbove = 0.25;

Eigen::AlignedBox3d window(const Eigen::AlignedBox3d& corridor_R, const Vec3& p_R) {
  // Nodes stay where they are as the vehicle moves, so that its choices do not flicker.
  const Vec3 inside_R = p_R.cwiseMax(corridor_R.min()).cwiseMin(corridor_R.max());
  const Vec3 node_R = (inside_R / Grid::kStep_m).array().round() * Grid::kStep_m;
  return corridor_R.intersection(
      {node_R - Vec3(kBehind_m, 1e3, kAboveAndBelow_m), node_R + Vec3(kAhead_m, 1e3, kAboveAndBelow_m)});
}

double gap_m(double aside_m, double above_m) {
  return aside_m > 0 && above_m > 0 ? std::sqrt(aside_m * aside_m + above_m * above_m)
                                    : std::max(aside_m, above_m);
}

double touch_at(double gap_m) { return std::clamp(1 - gap_m / kTouching_m, 0.0, 1.0); }

double closeness_at(double gap_m, double clearance_m) {
  const double share = std::max(0.0, 1 - gap_m / clearance_m);
  return share * share;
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

void Hazards::add_solid(const Solid& solid, double chance, double skirt_m, std::vector<float>& touch,
                        std::vector<float>& closeness) const {
  const double outer_m =
      kCorners * (solid.radius_m + solid.stretch_m.norm()) + skirt_m + radius_m_ + clearance_m_;
  const auto [first_x, end_x] = grid_.between(0, solid.centre_R.x() - outer_m, solid.centre_R.x() + outer_m);
  const auto [first_y, end_y] = grid_.between(1, solid.centre_R.y() - outer_m, solid.centre_R.y() + outer_m);
  for (int x = first_x; x < end_x; ++x) {
    for (int y = first_y; y < end_y; ++y) {
      const Vec2 offset_R = Vec2(grid_.at(0, x), grid_.at(1, y)) - solid.centre_R;
      const double aside_m = offset_R.norm() - kCorners * solid.reach_m(offset_R.normalized()) - radius_m_;
      if (aside_m > clearance_m_ + skirt_m) continue;
      const double overhead = kUnseenAbove * closeness_at(std::max(aside_m, 0.0), clearance_m_);
      for (int z = 0; z < grid_.count.z(); ++z) {
        const double under_m = grid_.at(2, z) - kHalfHeight_m;
        double least_m = gap_m(aside_m, under_m - solid.top_m);
        if (skirt_m > 0) least_m = std::min(least_m, gap_m(aside_m - skirt_m, under_m - solid.bottom_m));
        const int node = grid_.index(x, y, z);
        touch[node] += static_cast<float>(chance * touch_at(least_m));
        const double own = closeness_at(least_m, clearance_m_);
        closeness[node] += static_cast<float>(chance * (own + overhead * std::max(0.0, 1 - own)));
      }
    }
  }
}

void Hazards::add_tracks(const std::vector<Track>& tracks, double floor_m) {
  std::vector<float> touch(grid_.size());
  std::vector<float> closeness(grid_.size());
  for (const Track& track : tracks) {
    if (track.belief() == 0) continue;
    const double skirt_m = stands_on_furniture(track, tracks, floor_m) ? kFurniture_m : 0;
    const Vec2 seen_from_R = track.views.back().camera.X_RC.position.head<2>();
    for (auto [solid, chance] : track.placement.guesses) {
      // An outline says little of how far back the object goes.
      solid.centre_R += 0.3 * solid.radius_m * (solid.centre_R - seen_from_R).normalized();
      if (!track.placement.top_seen) solid.top_m += 0.5;
      add_solid(solid, chance * track.belief(), skirt_m, touch, closeness);
    }
    // The boxes of a stack err alike, so their chances must not add up.
    for (size_t node = 0; node < touch.size(); ++node) {
      touch_[node] = std::max(touch_[node], std::exchange(touch[node], 0));
      closeness_[node] = std::max(closeness_[node], std::exchange(closeness[node], 0));
    }
  }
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
      for (int y = first_y; y < end_y; ++y) {
        const double level_m = (Vec2(grid_.at(0, x), grid_.at(1, y)) - point_R.head<2>()).norm() - radius_m_;
        for (int z = first_z; z < end_z; ++z) {
          float& least_m = gaps_m[grid_.index(x, y, z)];
          if (level_m >= least_m) continue;
          least_m = std::min(least_m, static_cast<float>(gap_m(
                                          level_m, std::abs(grid_.at(2, z) - point_R.z()) - kHalfHeight_m)));
        }
      }
    }
  }
  for (size_t node = 0; node < gaps_m.size(); ++node) {
    touch_[node] = std::max(touch_[node], static_cast<float>(touch_at(gaps_m[node])));
    closeness_[node] =
        std::max(closeness_[node], static_cast<float>(closeness_at(gaps_m[node], clearance_m_)));
  }
}

}  // namespace whimbrel::avoid
