// Groups of things that belong together.

#include "whimbrel/world/generate/features.h"

#include <optional>

namespace whimbrel {
namespace {

std::optional<Lot> find_lot(Site& site, const Spot& half) {
  for (int attempt = 0; attempt < 40; ++attempt) {
    const Lot lot{site.any_spot(), half, kRightAngle * site.designer.integer(0, 3)};
    if (site.reserve(lot)) return lot;
  }
  return std::nullopt;
}

// In rows from one side to the other, with the middle mostly left free to pass along.
void furnish(Site& site, const Lot& lot, Object (*design)(Designer&)) {
  Designer& designer = site.designer;
  const double crowding = designer.uniform(0.25, 0.95);
  const int rows = 1 + static_cast<int>(lot.half.y() / 1.8F);
  const int columns = static_cast<int>(lot.half.x() / 1.5F);
  for (int row = 0; row <= rows; ++row) {
    const bool beside_wall = row % rows == 0;
    for (int column = 0; column < columns; ++column) {
      if (!designer.chance(crowding * (beside_wall ? 1 : 0.35))) continue;
      const Spot spot =
          lot.at(3 * column + 1.5F - lot.half.x(), (2.0F * row / rows - 1) * (lot.half.y() - 0.9F));
      const float turn = beside_wall ? 0 : designer.between(0, 2 * kPi);
      site.put(design(designer), spot, lot.yaw_rad + turn);
    }
  }
}

}  // namespace

std::vector<Object> design_trees(Designer& designer, const std::vector<Species>& species, int count) {
  std::vector<Object> trees;
  for (int i = 0; i < count; ++i) {
    Species one = designer.pick(species);
    if (one == Species::kBroadleaf && designer.chance(designer.winter() ? 0.7 : 0.04)) one = Species::kBare;
    const bool slender = one == Species::kConifer || one == Species::kPoplar;
    trees.push_back(design_tree(designer, one, designer.between(5, slender ? 17 : 13)));
  }
  return trees;
}

void add_traffic(Site& site, const Lot& road, int count) {
  Designer& designer = site.designer;
  for (int i = 0; i < count; ++i) {
    const float side = designer.chance(0.5) ? 1 : -1;
    const Spot spot = road.at(designer.between(-kHalfSize, kHalfSize), side * (road.half.y() - 1.5F));
    const double draw = designer.uniform();
    const float length = designer.between(8, 13);
    const Object vehicle = draw < 0.17  ? design_bus(designer, length, designer.between(2.8, 4))
                           : draw < 0.3 ? design_lorry(designer)
                                        : design_car(designer);
    site.place(vehicle, spot, road.yaw_rad + (side + 1) * kRightAngle, 1, true);
  }
}

void add_street_lamps(Site& site, const Lot& road, const Object& lamp_post) {
  const float spacing = site.designer.between(18, 32);
  for (int i = 0; i * spacing < 2 * kHalfSize; ++i) {
    const float side = i % 2 == 0 ? 1 : -1;
    site.place(lamp_post, road.at(i * spacing - kHalfSize + 5, side * (road.half.y() + 0.5F)),
               road.yaw_rad - side * kRightAngle, 1, true);
  }
}

void add_alley(Site& site) {
  Designer& designer = site.designer;
  const Spot half{designer.between(7, 16), designer.between(1.3, 5)};
  const std::optional<Lot> lot = find_lot(site, half);
  if (!lot) return;
  add_paving(site, designer.floor(), *lot, 5, "yard");
  const float height = designer.between(2, 5);
  for (const float side : {-1.0F, 1.0F}) {
    site.put(design_wall(designer, 2 * half.x(), height * designer.between(0.85, 1.15)),
             lot->at(0, side * half.y()), lot->yaw_rad);
  }
  if (designer.chance(0.4)) {
    site.put(design_wall(designer, 2 * half.y(), height), lot->at(half.x(), 0), lot->yaw_rad + kRightAngle);
  }
  furnish(site, *lot, design_street_clutter);
}

void add_hall(Site& site) {
  Designer& designer = site.designer;
  const Spot half{designer.between(8, 15), designer.between(2, 7)};
  const std::optional<Lot> lot = find_lot(site, half + Spot(1, 0.5F));
  if (!lot) return;
  const Point size(2 * half.x(), 2 * half.y(), designer.between(2.9, 3 + 0.6F * half.y()));
  site.put(design_hall(designer, size), lot->centre, lot->yaw_rad);
  furnish(site, {lot->centre, half, lot->yaw_rad}, design_furniture);
}

void add_odds_and_ends(Site& site, float amount) {
  Designer& designer = site.designer;
  const auto some = [&](float most) {
    return static_cast<int>(amount * designer.between(0.2, 1) * most + 0.7F);
  };
  site.scatter(some(5), [&] {
    const float length = designer.between(5, 22);
    return design_wall(designer, length, designer.between(1.8, 6));
  });
  site.scatter(some(7), [&] { return design_boundary(designer, designer.between(6, 20)); });
  site.scatter(some(3), [&] { return design_container(designer); });
  site.scatter(some(3), [&] { return design_mast(designer, designer.between(7, 17)); });
  site.scatter(some(8), [&] {
    const float height = designer.between(2.5, 10);
    return design_pole(designer, height, designer.between(0.04, 0.18));
  });
  site.scatter(some(8), [&] { return design_sign(designer); });
  site.scatter(some(40), [&] { return design_street_clutter(designer); });
  const std::vector bushes = {design_tree(designer, Species::kBush, designer.between(0.9, 1.6)),
                              design_tree(designer, Species::kBush, designer.between(1.6, 3))};
  site.scatter_copies(designer.integer(5, 30), bushes);
}

}  // namespace whimbrel
