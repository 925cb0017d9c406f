// Roofs, and the halls that are little else.

#include <algorithm>
#include <cmath>

#include "whimbrel/world/generate/things.h"

namespace whimbrel {
namespace {

// The roof rises to `rise_m` at its tallest piece of plant.
void add_flat_roof(Designer& designer, Assembly& model, Mesh& walls, const Block& block, float rise_m) {
  const auto& [low, high] = block;
  const float z = high.z();
  const Point size = high - low;
  add_card(model.add(designer.ground(Pattern::kAsphalt)), {low.x(), low.y(), z}, {size.x(), 0, 0},
           {0, size.y(), 0}, {0, 0}, size.head<2>());
  const bool bare = rise_m < 1;
  const float top = z + (bare ? rise_m : designer.between(0.2, 0.9));
  const float lip = designer.between(0, 0.25);
  Mesh& parapet = designer.chance(0.5) ? walls : model.add(designer.wall());
  add_box(parapet, {low.x() - lip, low.y() - lip, z}, {high.x() + lip, low.y() + 0.3F, top});
  add_box(parapet, {low.x() - lip, high.y() - 0.3F, z}, {high.x() + lip, high.y() + lip, top});
  add_box(parapet, {low.x() - lip, low.y() + 0.3F, z}, {low.x() + 0.3F, high.y() - 0.3F, top});
  add_box(parapet, {high.x() - 0.3F, low.y() + 0.3F, z}, {high.x() + lip, high.y() - 0.3F, top});
  if (bare) return;
  Mesh& plant = model.add(designer.tiled(Pattern::kCorrugated, designer.grey(0.2, 0.7)));
  for (int i = designer.integer(0, 4); i >= 0; --i) {
    const Point base{low.x() + size.x() * designer.between(0.25, 0.75),
                     low.y() + size.y() * designer.between(0.25, 0.75), z};
    const float height = i == 0 ? rise_m : rise_m * designer.between(0.3, 0.8);
    const float side = std::min(designer.between(0.8, 3.5), 0.4F * size.head<2>().minCoeff());
    if (designer.chance(0.25)) {
      add_post(plant, base, height, side / 3, 8);
    } else {
      add_block(i == 0 ? walls : plant, base, {side, side * designer.between(0.5, 1), height});
    }
  }
}

// The roof's section from one eave to the other, as shares of its width and its rise.
std::vector<Eigen::Vector2f> section_of(Roof roof) {
  if (roof == Roof::kShed) return {{0, 0}, {1, 1}};
  if (roof != Roof::kBarrel) return {{0, 0}, {0.5F, 1}, {1, 0}};
  std::vector<Eigen::Vector2f> arch;
  for (int i = 0; i <= 8; ++i) arch.emplace_back(0.5 - 0.5 * std::cos(i * kPi / 8), std::sin(i * kPi / 8));
  return arch;
}

}  // namespace

void add_roof(Designer& designer, Assembly& model, Mesh& walls, const Surface& covering, const Block& block,
              Roof roof, float rise_m) {
  if (roof == Roof::kFlat) return add_flat_roof(designer, model, walls, block, rise_m);
  const auto& [low, high] = block;
  const Point size = high - low;
  const float eave = roof == Roof::kBarrel ? 0.05F : designer.between(0.15, 0.5);
  const float hip = roof == Roof::kHip ? std::min(size.y() / 2, size.x() * 0.45F) : 0;
  Mesh& slopes = model.add(covering);
  const std::vector<Eigen::Vector2f> section = section_of(roof);
  const auto at = [&](int end, const Eigen::Vector2f& share, float overhang) {
    const float inset = hip * share.y() - overhang;
    return Point(end == 0 ? low.x() + inset : high.x() - inset,
                 low.y() - overhang + share.x() * (size.y() + 2 * overhang), high.z() + share.y() * rise_m);
  };
  for (size_t i = 1; i < section.size(); ++i) {
    const Eigen::Vector2f& a = section[i - 1];
    const Eigen::Vector2f& b = section[i];
    add_polygon(slopes, {at(0, a, eave), at(1, a, eave), at(1, b, eave), at(0, b, eave)});
    if (b.y() < 0.01F || hip > 0) continue;
    const Eigen::Vector2f& next = i + 1 < section.size() ? section[i + 1] : Eigen::Vector2f(1, 0);
    for (const int end : {0, 1}) add_polygon(walls, {at(end, {0, 0}, 0), at(end, b, 0), at(end, next, 0)});
  }
  if (hip > 0) {
    add_polygon(slopes, {at(0, {1, 0}, eave), at(0, {0, 0}, eave), at(0, {0.5F, 1}, eave)});
    add_polygon(slopes, {at(1, {0, 0}, eave), at(1, {1, 0}, eave), at(1, {0.5F, 1}, eave)});
  }
  if (roof == Roof::kShed) {
    add_polygon(walls, {at(1, {1, 0}, 0), at(0, {1, 0}, 0), at(0, {1, 1}, 0), at(1, {1, 1}, 0)});
  } else if (roof != Roof::kBarrel && designer.chance(0.6)) {  // A chimney.
    const Point base{low.x() + size.x() * designer.between(0.25, 0.75), low.y() + size.y() * 0.3F, high.z()};
    add_block(walls, base, {0.8F, 0.6F, rise_m});
  }
  // The fascia board, which also closes the gap under the eaves.
  add_box(model.add(designer.plain(designer.grey(0.05, 0.8))), at(0, {0, 0}, eave) - Point(0, 0, 0.18F),
          at(1, {1, 0}, eave) - Point(0, 0, 0.01F));
}

Object design_hall(Designer& designer, const Point& size) {
  Assembly model;
  const float x = size.x() / 2;
  const float y = size.y() / 2;
  const float z = size.z();
  add_box(model.add(designer.floor()), {-x, -y, 0}, {x, y, 0.06F});
  Mesh& walls = model.add(designer.chance(0.5) ? designer.wall()
                                               : designer.tiled(Pattern::kPlaster, designer.grey(0.4, 0.85)));
  Mesh& frame =
      model.add(designer.chance(0.3) ? designer.painted() : designer.plain(designer.grey(0.1, 0.85)));
  Mesh& skirting = model.add(designer.plain(designer.grey(0.03, 0.4)));
  // Brighter than paint can be, since it stands in for light that bounces round the room.
  add_card(model.add({{.colour = designer.grey(0.4, 2.4)}}), {-x, -y, z - 0.2F}, {size.x(), 0, 0},
           {0, size.y(), 0});
  Mesh& doors = model.add(designer.card(Pattern::kDoor));
  Mesh& posters = model.add(designer.card(designer.chance(0.5) ? Pattern::kPoster : Pattern::kWindows));
  Mesh& lights = model.add(designer.glowing(designer.card(Pattern::kWindows, Colour::Constant(12))));
  const int bays = static_cast<int>(size.x() / designer.between(3, 6));
  const float bay = size.x() / bays;
  const float column = designer.between(0.15, 0.6);
  for (const float side : {-1.0F, 1.0F}) {
    const bool arcade = designer.chance(0.22);
    if (!arcade) {
      add_block(walls, {0, side * (y - 0.1F), 0}, {size.x(), 0.2F, z});
      add_block(skirting, {0, side * (y - 0.2F), 0}, {size.x(), 0.03F, 0.16F});
    }
    for (int i = 0; i <= bays; ++i) {
      const float along = (i * bay - x) * 0.97F;
      add_block(frame, {along, side * (y - 0.35F), 0}, {column, column, z});
      if (arcade || i == bays) continue;
      const Point foot(along + 0.8F, side * (y - 0.22F), 0);
      if (designer.chance(0.3)) {
        add_card(doors, foot, {1, 0, 0}, {0, 0, 2.1F});
      } else if (designer.chance(0.4)) {
        add_card(posters, foot + Point(0, 0, 1), {1.4F, 0, 0}, {0, 0, 1.2F}, {0, 0}, {0.5F, 0.5F});
      }
    }
  }
  for (int i = 0; i < bays; ++i) {
    add_block(frame, {(i * bay - x) * 0.97F, 0, z - 0.45F}, {column, size.y() - 0.4F, 0.25F});
    add_card(lights, {(i + 0.4F) * bay - x, -0.6F, z - 0.25F}, {0.4F, 0, 0}, {0, 1.2F, 0}, {0, 0},
             {0.25F, 0.25F});
  }
  if (designer.chance(0.75)) {
    add_block(model.add(designer.wall()), {x - 0.1F, 0, 0}, {0.2F, size.y() - 0.4F, z});
    add_card(doors, {x - 0.22F, designer.between(0.3F - y, y - 2.3F), 0}, {0, designer.between(1, 2), 0},
             {0, 0, 2.1F});
  }
  for (int i = designer.integer(0, 2); i > 0; --i) {  // Partitions.
    const float width = y * designer.between(0.4, 1);
    add_block(model.add(designer.wall()),
              {designer.between(-x, x), (i == 1 ? 1 : -1) * (y - 0.2F - width / 2), 0},
              {0.12F, width, designer.between(1.4, z - 0.2F)});
  }
  const auto roof = static_cast<Roof>(designer.integer(0, 4));
  add_roof(designer, model, walls, designer.roof(), {{-x, -y, 0}, {x, y, z}}, roof,
           roof == Roof::kFlat ? 0.3F : 0.2F * size.y());
  return model.finish("hall", Kind::kBuilding);
}

}  // namespace whimbrel
