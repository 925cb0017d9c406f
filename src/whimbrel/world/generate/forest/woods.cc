// What grows and lies in a forest. Each sort is one mesh, which is quicker to set up than many instances.

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "whimbrel/world/generate/forest/parts.h"

namespace whimbrel::forest {
namespace {

const Point kUp = Point::UnitZ();
constexpr double kLeastRoomM = 1;  // From the centre line to anything that stands beside the trail.
constexpr float kCrownBaseM = 3.4;
constexpr double kThicketM = 19;  // From here to the rim, opaque foliage closes the view.

Point level(double yaw_rad) { return Vec3(std::cos(yaw_rad), std::sin(yaw_rad), 0).cast<float>(); }

struct Woods {
  Designer& designer;
  const Look& look;
  const TrailMap& map;
  const Ground& ground;
  const ForestOptions& options;

  Assembly trees, bushes, cover, poles, rocks, logs, branches;
  Mesh& bark = trees.add(look.bark);
  Mesh& pale_bark = trees.add(look.pale_bark);
  std::array<Mesh*, 2> boughs = {&trees.add(look.boughs[0]), &trees.add(look.boughs[1])};
  Mesh& needles = trees.add(look.needles);
  Mesh& thicket = trees.add(look.thicket);

  Point any_level() { return level(designer.uniform(0, 2 * kPi)); }

  // How far a thing here may spread before it is in the way.
  double room_m(const Vec2& spot) const {
    if (const double rough_m = ground.rough_distance_m(spot); rough_m > 7) return rough_m - 3;
    const auto [station, distance_m] = map.nearest(spot);
    return distance_m - std::max(kLeastRoomM, station->width_m / 2 + 0.2);
  }

  // At random spots between these distances from the trails, thicker in some parts than in others.
  void strew(double per_m2, double nearest_m, double farthest_m,
             const std::function<void(const Vec2&)>& add) {
    const Waves thickness(designer, 10, 60);
    const Eigen::AlignedBox2d& area = ground.bounds();
    for (auto i = static_cast<int>(2 * per_m2 * area.volume()); i > 0; --i) {
      const Vec2 spot = area.min() + area.sizes().cwiseProduct(Vec2{designer.uniform(), designer.uniform()});
      const double distance_m = ground.rough_distance_m(spot);
      const bool outside = options.open_ends && (spot.x() < 3 || spot.x() > map.end_W().x() - 3);
      if (distance_m < nearest_m || distance_m > farthest_m || outside) continue;
      if (designer.chance(1.6 * thickness.at(spot) - 0.3)) add(spot);
    }
  }

  void add_spray(Mesh& mesh, const Point& middle, float size_m, const Point& facing) {
    const Point across = size_m * facing.cross(designer.any_direction()).normalized();
    const Point up = facing.normalized().cross(across);
    add_card(mesh, middle - (across + up) / 2, across, up);
  }

  void add_tree(const Vec2& spot, float radius_m) {
    const Point foot = ground.at(spot);
    const float height_m = designer.between(8, 12) + 20 * radius_m;
    const Point fork = foot + kCrownBaseM * kUp + designer.between(0, 0.12) * any_level();
    const Point top = foot + height_m * kUp + designer.between(0, 1.2) * any_level();
    const bool conifer = designer.chance(look.conifer_share);
    Mesh& trunk = designer.chance(look.pale_share) ? pale_bark : bark;
    add_cylinder(trunk, foot - 0.3F * kUp, fork, radius_m, 0.8F * radius_m, 6, false);
    add_cylinder(trunk, fork - 0.05F * kUp, top, 0.8F * radius_m, 0, 5, false);
    const float base = designer.between(0.15, 0.45);
    if (options.plain) {
      const Point low = fork + base * (top - fork);
      if (conifer) return add_cylinder(thicket, fork, top, designer.between(1, 2.2), 0, 8);
      return add_ellipsoid(thicket, low + 1.5F * kUp, Point::Constant(designer.between(1.2, 2.2)), 8);
    }
    Mesh& leaves = *designer.pick(boughs);
    for (int i = 0, count = conifer ? 12 : 6; i < count; ++i) {
      const float share = (i + designer.between(0, 1)) / count;
      const Point root = fork + std::lerp(base, 0.95F, share) * (top - fork);
      const Point out = level(2.4 * i + radius_m * 100);
      if (conifer) {
        const float length_m = 3.2F - 2 * share;
        const Point side =
            0.8F * length_m * (out.cross(kUp) + designer.between(-0.6, 0.6) * kUp).normalized();
        add_card(needles, root - side / 2, side, length_m * (out - designer.between(0.1, 0.5) * kUp));
      } else {
        const Point middle = root + designer.between(0.8, 2.2) * out + kUp;
        add_spray(leaves, middle, designer.between(2.8, 4), designer.any_direction() + 0.4F * kUp);
        if (i < 2) add_cylinder(trunk, root - kUp, middle, 0.3F * radius_m, 0, 3, false);
      }
    }
  }

  void add_thicket(const Vec2& spot) {
    const float radius_m = designer.between(1.8, 3.2);
    const float height_m = designer.between(3, 9);
    const Point foot = ground.at(spot);
    add_cylinder(thicket, foot - 2 * kUp, foot + 1.3F * height_m * kUp, radius_m, 0, 5, false);
    for (const float share : {0.25F, 0.6F, 0.95F}) {
      const Point out = any_level();
      add_spray(*designer.pick(boughs), foot + share * height_m * kUp + 0.4F * radius_m * out, 4.5, out);
    }
  }

  void add_bush(Mesh& mesh, const Vec2& spot) {
    const float size_m = std::min(designer.between(0.6, 1.3), static_cast<float>(room_m(spot)));
    if (size_m < 0.5F) return;
    const float height_m = size_m * designer.between(0.6, 2.2);
    for (int i = 0; i < 7; ++i) {
      const Point middle = ground.at(spot) + (0.2F + height_m * i / 7) * kUp + 0.3F * size_m * any_level();
      add_spray(mesh, middle, size_m, designer.any_direction());
    }
  }

  // It hems the trail in, and grows on it where it is faint.
  void add_cover(Mesh& mesh, const Vec2& spot, float lean) {
    float size_m = designer.between(0.35, 0.75);
    if (ground.rough_distance_m(spot) < 4) {
      const auto [station, distance_m] = map.nearest(spot);
      const bool on_trail = distance_m < station->width_m / 2 + 0.25;
      if (on_trail && !designer.chance(0.02 + 0.5 * station->faintness)) return;
      if (on_trail) size_m *= 0.6F;
    }
    const double yaw_rad = designer.uniform(0, 2 * kPi);
    for (int i = 0; i < 3; ++i) {
      const Point out = level(yaw_rad + 2.1 * i);
      const Point side = size_m * out.cross(kUp);
      add_card(mesh, ground.at(spot) - side / 2 - 0.03F * kUp, side, size_m * (lean * out + 0.75F * kUp));
    }
  }

  // The spot beside a station at which a thing of this radius is just out of the way.
  std::optional<Vec2> beside(const Trail& trail, int station, double side, double radius_m) {
    const double out_m = std::max(kLeastRoomM, trail.at(station).width_m / 2 + 0.2) + radius_m;
    const Vec2 spot =
        trail.spot(station) + side * (out_m + designer.uniform(0.02, 0.6)) *
                                  direction_of(trail.yaw_rad(station - 1, station + 1) + kPi / 2);
    return room_m(spot) >= radius_m ? std::optional(spot) : std::nullopt;
  }

  void add_crossing(const Trail& trail, int index, Mesh& log, Mesh& limb, Mesh& leaves) {
    const Trail::Station& station = trail.at(index);
    const double side = designer.chance(0.5) ? 1 : -1;
    const Vec2 across =
        side * direction_of(trail.yaw_rad(index - 1, index + 1) + designer.uniform(1.2, 1.94));
    const double half_m = std::max(kLeastRoomM, station.width_m / 2) + designer.uniform(0.6, 1.2);
    const Vec2 root = trail.spot(index) + half_m * across;
    const Point middle = station.point_W.cast<float>();
    // It follows the slope across the trail.
    const Point half = (ground.at(root) - ground.at(root - 2 * half_m * across)) / 2;
    if (station.hurdle_m > 0) {
      const float radius_m = std::min(static_cast<float>(station.hurdle_m) / 2, designer.between(0.14, 0.3));
      const Point axis = middle + (static_cast<float>(station.hurdle_m) - radius_m) * kUp;
      add_cylinder(log, axis + 1.4F * half, axis - 1.4F * half, radius_m, 0.9F * radius_m, 8);
      for (const float end : {-1.2F, 1.2F})
        add_cylinder(log, axis + end * half, middle + 1.1F * end * half - 0.2F * kUp, 0.08, 0.06, 4, false);
    } else if (std::isfinite(station.headroom_m)) {
      const float radius_m = designer.between(0.06, 0.13);
      const Point axis = middle + (static_cast<float>(station.headroom_m) + radius_m) * kUp;
      add_tree(root, designer.between(0.18, 0.3));
      add_cylinder(limb, axis + half, axis - 0.8F * half, 1.2F * radius_m, 0.7F * radius_m, 6);
      for (int i = designer.integer(7, 14); i > 0; --i) {
        const float size_m = designer.between(0.5, 0.9);
        const Point at =
            axis + designer.between(-0.9, 0.7) * half + (0.6F * size_m + designer.between(0, 0.3)) * kUp;
        add_spray(leaves, at, size_m, designer.any_direction());
      }
    }
  }

  void line_trails() {
    Mesh& pole = poles.add(look.pole);
    Mesh& log = logs.add(designer.chance(0.25) ? look.pale_bark : look.bark);
    Mesh& limb = branches.add(look.bark);
    Mesh& leaves = branches.add(look.leaves);
    for (const Trail& trail : map.trails) {
      for (int i = 0; i <= trail.last(); ++i) {
        if (trail.at(i).hurdle_m > 0 || std::isfinite(trail.at(i).headroom_m))
          add_crossing(trail, i, log, limb, leaves);
        if (!designer.chance(0.025)) continue;
        const float radius_m = designer.between(0.05, 0.14);
        if (const auto spot = beside(trail, i, designer.chance(0.5) ? 1 : -1, radius_m)) {
          const Point foot = ground.at(*spot);
          add_cylinder(pole, foot - 0.2F * kUp, foot + designer.between(1.2, 6) * kUp, radius_m, radius_m, 6);
        }
      }
    }
    strew(options.plain ? 0 : 0.005, 3, 14, [&](const Vec2& spot) {
      const Vec2 half = designer.uniform(1, 3.5) * direction_of(designer.uniform(0, kPi));
      const float radius_m = designer.between(0.1, 0.28);
      if (room_m(spot) < half.norm() + radius_m) return;
      add_cylinder(designer.chance(0.3) ? pale_bark : log, ground.at(spot - half) + 0.7F * radius_m * kUp,
                   ground.at(spot + half) + 0.7F * radius_m * kUp, radius_m, 0.8F * radius_m, 6);
    });
  }

  void fill() {
    strew(look.trees_per_m2, 0, kThicketM + 2, [&](const Vec2& spot) {
      const auto radius_m = static_cast<float>(designer.log_uniform(0.07, 0.36));
      if (room_m(spot) > radius_m + 0.05) add_tree(spot, radius_m);
    });
    strew(options.plain ? 0 : 0.085, kThicketM, kReachM - 6, [&](const Vec2& spot) { add_thicket(spot); });
    Mesh& leaves = bushes.add(look.leaves);
    strew(look.bushes_per_m2, 0, 15, [&](const Vec2& spot) { add_bush(leaves, spot); });
    for (size_t sort = 0; sort < look.cover.size(); ++sort) {
      Mesh& mesh = cover.add(look.cover.at(sort));
      strew(look.cover_per_m2 * designer.uniform(0.1, 0.8), 0, 10,
            [&](const Vec2& spot) { add_cover(mesh, spot, sort == 0 ? 0.8F : 0.25F); });
    }
    Mesh& rock = rocks.add(look.rock);
    strew(designer.log_uniform(0.001, 0.02), 0, 10, [&](const Vec2& spot) {
      const Point radii{designer.between(0.2, 0.7), designer.between(0.2, 0.7), designer.between(0.15, 0.45)};
      if (room_m(spot) > radii.maxCoeff()) add_ellipsoid(rock, ground.at(spot), radii, 6);
    });
  }
};

}  // namespace

std::vector<Object> plant_woods(Designer& designer, const Look& look, const TrailMap& map,
                                const Ground& ground, const ForestOptions& options) {
  Woods woods{designer, look, map, ground, options};
  woods.line_trails();
  woods.fill();
  std::vector<Object> objects = {
      woods.cover.finish("ground cover", Kind::kOther),   woods.trees.finish("trees", Kind::kTree),
      woods.bushes.finish("a bush", Kind::kOther),        woods.poles.finish("poles", Kind::kPole),
      woods.rocks.finish("a rock", Kind::kOther),         woods.logs.finish("a log", Kind::kOther),
      woods.branches.finish("a low branch", Kind::kOther)};
  objects.front().solid = false;
  std::erase_if(objects, [](const Object& object) { return object.shape->empty(); });
  return objects;
}

}  // namespace whimbrel::forest
