// The ground, what lies flat on it, and the distance.

#include <cmath>

#include "whimbrel/world/generate/features.h"

namespace whimbrel {
namespace {

constexpr float kLayerM = 0.008F;

Spot any_spot_at(Designer& designer, double nearest_m, double farthest_m) {
  const float angle = designer.between(0, 2 * kPi);
  return static_cast<float>(designer.log_uniform(nearest_m, farthest_m)) *
         Spot(std::cos(angle), std::sin(angle));
}

}  // namespace

Object design_plain(const Surface& surface, const std::string& name) {
  Assembly model;
  add_sheet(model.add(surface), {.half = Spot::Constant(8000)}, 0);
  return model.finish(name, Kind::kGround);
}

std::function<float(const Spot&)> design_relief(Designer& designer, float height_m) {
  std::array<Point, 6> waves;  // Each has a wave vector and a phase.
  for (Point& wave : waves) {
    const Spot vector = any_spot_at(designer, 0.03, 0.17);
    wave = {vector.x(), vector.y(), designer.between(0, 2 * kPi)};
  }
  return [=](const Spot& spot) {
    float sum = 0;
    float most = 0;
    for (const Point& wave : waves) {
      const float length = 1 / wave.head<2>().norm();
      sum += length * (1 + std::sin(wave.head<2>().dot(spot) + wave.z()));
      most += 2 * length;
    }
    return height_m * sum / most;
  };
}

void add_sheet(Mesh& mesh, const Lot& lot, int layer) {
  const auto corner = [&](float x, float y) {
    const Spot spot = lot.at(x * lot.half.x(), y * lot.half.y());
    return Point(spot.x(), spot.y(), layer * kLayerM);
  };
  add_polygon(mesh, {corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)});
}

void add_paving(Site& site, const Surface& surface, const Lot& lot, int layer, const std::string& name) {
  Assembly model;
  add_sheet(model.add(surface), lot, layer);
  site.put(model.finish(name, Kind::kGround), Spot::Zero());
}

void add_patches(Site& site, int count) {
  Designer& designer = site.designer;
  constexpr int kCorners = 14;
  for (int patch = 0; patch < count; ++patch) {
    Assembly model;
    Mesh& mesh = model.add(designer.ground(designer.chance(0.5) ? Pattern::kSoil : Pattern::kGrass));
    const float radius = designer.between(3, 14);
    const float z = kLayerM * (0.3F + 0.6F * patch / count);
    std::array<Point, kCorners> rim;
    for (int i = 0; i < kCorners; ++i) {
      const float reach = radius * designer.between(0.7, 1);
      rim[i] =
          Point(reach * std::cos(i * 2 * kPi / kCorners), 0.6F * reach * std::sin(i * 2 * kPi / kCorners), z);
    }
    for (int i = 0; i < kCorners; ++i) add_polygon(mesh, {Point(0, 0, z), rim[i], rim[(i + 1) % kCorners]});
    const Spot spot = site.any_spot();
    site.put(model.finish("patch", Kind::kGround), spot, designer.between(0, kPi));
  }
}

void add_road(Site& site, const Surface& surface, const Lot& lot, bool runway) {
  Designer& designer = site.designer;
  Assembly model;
  // Crossing roads share a surface, and it is mapped by position, so it does not matter which one is seen.
  add_sheet(model.add(surface), lot, 3);
  Mesh& paint =
      model.add(designer.plain(designer.chance(0.8) ? designer.grey(0.5, 0.85) : srgb(220, 185, 60)));
  const auto mark = [&](float along, float across, const Spot& half) {
    add_sheet(paint, {lot.at(along, across), half, lot.yaw_rad}, 4);
  };
  const float line = runway ? 0.3F : 0.07F;
  const float dash = runway ? 6 : designer.between(1, 2.5);
  const int dashes =
      designer.chance(0.85) ? static_cast<int>(std::min(lot.half.x(), 130.0F) / (4 * dash)) : -1;
  for (int i = -dashes; i <= dashes; ++i) mark(4 * dash * i, 0, {dash, line});
  if (runway || designer.chance(0.5)) {
    for (const float side : {-1.0F, 1.0F}) mark(0, side * (lot.half.y() - 0.5F), {lot.half.x(), line});
  }
  if (runway || designer.chance(0.5)) {  // A threshold or a crossing.
    const float along = designer.between(-60, 60);
    const int stripes = static_cast<int>(lot.half.y() / (runway ? 2.5F : 1.1F));
    for (int i = -stripes; i <= stripes; ++i)
      mark(along, i * (runway ? 2 : 1), {runway ? 8 : 1.5F, line + 0.2F});
  }
  site.put(model.finish(runway ? "runway" : "road", Kind::kGround), Spot::Zero());
  site.roads.push_back(lot);
}

void add_hills(Site& site, const Surface& surface) {
  Designer& designer = site.designer;
  const float steepness = designer.between(0.04, 0.3);
  for (int count = designer.chance(0.35) ? 0 : designer.integer(2, 9); count > 0; --count) {
    const Spot spot = any_spot_at(designer, 700, 3000);
    const float radius = spot.norm() * designer.between(0.2, 0.5);
    Assembly model;
    Mesh& hill = model.add({surface.material, 12 * surface.tile_m});
    add_ellipsoid(hill, Point::Zero(), Point::Ones(), 14);
    std::erase_if(hill.triangles,
                  [&](const auto& corners) { return hill.positions[corners[0]].z() < -0.3F; });
    const Point wave = 7 * designer.any_direction();
    for (size_t i = 0; i < hill.positions.size(); ++i) {
      Point& p = hill.positions[i];
      const float rise = 1 - p.head<2>().norm();
      p = radius * Point(p.x(), p.y(),
                         p.z() > 0.01F ? steepness * rise * (1 + 0.35F * std::sin(wave.dot(p))) : -0.01F);
      hill.normals[i] = Point(p.x() * steepness, p.y() * steepness, radius).normalized();
      hill.uvs[i] = p.head<2>();
    }
    site.put(model.finish("hill", Kind::kGround), spot);
  }
}

void add_far_scenery(Site& site, const std::vector<Object>& trees, int buildings) {
  Designer& designer = site.designer;
  const float field = designer.between(60, 110);
  const std::array crops = {designer.ground(Pattern::kGrass), designer.ground(Pattern::kGrass),
                            designer.ground(Pattern::kSoil)};
  Assembly model;
  const std::array<Mesh*, 3> fields = {&model.add(crops[0]), &model.add(crops[1]), &model.add(crops[2])};
  for (int i = designer.chance(0.75) ? 0 : 81; i < 81; ++i) {
    const Spot centre = 2 * field * Spot(i % 9 - 4, i / 9 - 4);
    if (i == 40 || designer.chance(0.4)) continue;
    add_sheet(*designer.pick(fields),
              {centre, field * Spot{designer.between(0.6, 1), designer.between(0.6, 1)}}, 1);
  }
  if (Object all = model.finish("fields", Kind::kGround); !all.shape->empty()) site.put(all, Spot::Zero());
  for (int wood = designer.integer(0, 9); wood > 0; --wood) {
    const Lot area{any_spot_at(designer, 190, 400), {designer.between(15, 50), 8}, designer.between(0, kPi)};
    for (int i = 0; i < 10; ++i) {
      const Spot spot = site.any_spot(area);
      site.put(designer.pick(trees), spot, i, 1.2F);
    }
  }
  for (int i = 0; i < buildings; ++i) {
    const Spot spot = any_spot_at(designer, 170, 600);
    const Point size{designer.between(12, 40), designer.between(10, 25),
                     designer.between(6, 12 + buildings / 2.0F)};
    site.put(design_far_building(designer, size), spot);
  }
}

}  // namespace whimbrel
