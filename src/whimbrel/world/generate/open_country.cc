// Worlds with room between things.

#include <cmath>

#include "whimbrel/world/generate/layouts.h"

namespace whimbrel {
namespace {

constexpr float kAnyHeight = 1e3;

void add_cottages(Site& site, int count) {
  Designer& designer = site.designer;
  site.scatter(count, [&] {
    const Point size{designer.between(6, 18), designer.between(5, 10), designer.between(4, 11)};
    return design_building(designer, size, static_cast<Roof>(designer.integer(0, 3)));
  });
}

// Copses, lone trees, rocks, weeds and a few lamps.
void add_wilderness(Site& site, const std::vector<Object>& trees, int copses) {
  Designer& designer = site.designer;
  for (int i = 0; i < copses; ++i) {
    const Lot copse{
        site.any_spot(), {designer.between(8, 30), designer.between(3, 14)}, designer.between(0, kPi)};
    site.scatter_copies(designer.integer(5, 16), trees, copse);
  }
  site.scatter_copies(designer.integer(12, 35), trees);
  site.scatter(designer.integer(3, 18), [&] { return design_rock(designer, designer.log_uniform(0.5, 6)); });
  site.scatter_copies(designer.integer(0, 90), {design_weeds(designer), design_weeds(designer)});
  site.scatter_copies(designer.integer(3, 7), {design_lamp_post(designer, designer.between(5, 8))});
}

}  // namespace

void lay_out_airfield(Site& site) {
  Designer& designer = site.designer;
  const Surface land = designer.ground(designer.chance(0.75) ? Pattern::kGrass : Pattern::kSoil);
  site.put(design_plain(land, "ground"), Spot::Zero());
  add_patches(site, designer.integer(1, 6));
  const Lot field{.yaw_rad = kRightAngle * designer.integer(0, 3)};
  const float line = designer.between(-50, -25);
  const Surface asphalt = designer.ground(Pattern::kAsphalt);
  const Lot runway{field.at(0, line), {600, designer.between(9, 15)}, field.yaw_rad};
  add_road(site, asphalt, runway, true);
  const Lot taxiway{field.at(designer.between(-50, 50), line + 100), {100, 5}, field.yaw_rad + kRightAngle};
  add_road(site, asphalt, taxiway);
  const Lot apron{field.at(0, line + 55), {65, designer.between(20, 32)}, field.yaw_rad};
  add_paving(site, designer.ground(Pattern::kConcrete), apron, 2, "apron");
  for (int i = designer.integer(1, 3); i > 0; --i) add_hall(site);
  site.scatter(designer.integer(3, 6), [&] {
    const Point size{designer.between(16, 30), designer.between(13, 22), designer.between(6, 12)};
    return design_building(designer, size, designer.chance(0.6) ? Roof::kBarrel : Roof::kGable);
  });
  site.scatter(1, [&] { return design_building(designer, {6, 6, designer.between(12, 22)}, Roof::kFlat); });
  add_cottages(site, designer.integer(1, 4));
  add_alley(site);
  site.scatter(
      designer.integer(3, 7), [&] { return design_aircraft(designer, designer.log_uniform(7, 18)); }, apron);
  site.scatter(designer.integer(1, 4), [&] { return design_tank(designer); });
  site.scatter(
      designer.integer(1, 3), [&] { return design_bus(designer, designer.between(9, 13), 3.1F); }, apron);
  site.scatter(designer.integer(2, 6),
               [&] { return designer.chance(0.5) ? design_lorry(designer) : design_car(designer); });
  add_traffic(site, taxiway, 3);
  add_street_lamps(site, apron, design_lamp_post(designer, designer.between(7, 12)));
  const std::vector<Object> trees =
      design_trees(designer, {Species::kBroadleaf, Species::kConifer, Species::kPoplar}, 3);
  site.scatter_copies(designer.integer(4, 25), trees);
  add_odds_and_ends(site, 1.1F);
  add_hills(site, land);
  add_far_scenery(site, trees, designer.integer(0, 8));
}

void lay_out_island(Site& site) {
  Designer& designer = site.designer;
  Surface water = designer.tiled(
      Pattern::kWater, designer.vary(designer.chance(0.5) ? srgb(38, 88, 118) : srgb(52, 125, 135), 0.5));
  water.material.gloss = designer.between(0.15, 0.5);
  site.put(design_plain(water, "sea"), Spot::Zero());
  const auto relief = design_relief(designer, designer.between(2, 9));
  const auto coast = design_relief(designer, 50);
  site.terrain = Terrain([&](const Spot& spot) {
    const float inland_m = 50 + coast(spot) - spot.norm();
    return std::min(inland_m * 0.07F, 0.8F) + std::clamp((inland_m - 10) / 35, 0.0F, 1.0F) * relief(spot);
  });
  const Surface land = designer.ground(designer.chance(0.8) ? Pattern::kGrass : Pattern::kSoil);
  Assembly model;
  site.terrain.add_to(model.add(designer.tiled(Pattern::kSoil, designer.vary(srgb(212, 195, 155), 0.3))),
                      -0.7F, 0.85F);
  site.terrain.add_to(model.add(land), 0.85F, kAnyHeight);
  site.put(model.finish("island", Kind::kGround), Spot::Zero());
  for (int i = 0; i < 14; ++i) {
    const Spot spot = site.any_spot();
    const bool afloat = site.terrain.height_at(spot * 0.9F) == 0;
    if (afloat) site.place(design_boat(designer), spot, i);
  }
  site.shore_m = 0.25F;
  add_cottages(site, designer.integer(3, 9));
  site.scatter(designer.integer(0, 2), [&] { return design_tank(designer); });
  const bool tropical = designer.chance(0.65);
  const Species common = tropical ? Species::kPalm : Species::kConifer;
  add_wilderness(site, design_trees(designer, {common, common, Species::kBroadleaf}, 5),
                 designer.integer(2, 5));
  add_odds_and_ends(site, 0.4F);
  add_hills(site, land);
}

void lay_out_grassland(Site& site) {
  Designer& designer = site.designer;
  const Surface land = designer.ground(designer.chance(0.85) ? Pattern::kGrass : Pattern::kSoil);
  site.put(design_plain(land, "ground"), Spot::Zero());
  if (designer.chance(0.7)) {
    site.terrain = Terrain(design_relief(designer, designer.between(2, 9)));
    Assembly model;
    site.terrain.add_to(model.add(land), -kAnyHeight, kAnyHeight);
    site.put(model.finish("hills", Kind::kGround), Spot::Zero());
  } else {
    add_patches(site, designer.integer(0, 8));
    const Lot lane{site.any_spot() / 2, {500, 3}, designer.between(0, kPi)};
    add_road(site, designer.ground(designer.chance(0.5) ? Pattern::kAsphalt : Pattern::kSoil), lane);
    add_traffic(site, lane, 4);
    add_hall(site);
  }
  add_cottages(site, designer.integer(1, 5));
  site.scatter(designer.integer(0, 2), [&] { return design_tank(designer); });
  site.scatter(designer.integer(0, 2), [&] { return design_bus(designer, designer.between(8, 13), 3.1F); });
  site.scatter(designer.integer(0, 3), [&] { return design_car(designer); });
  site.scatter(designer.integer(2, 7), [&] { return design_boundary(designer, designer.between(8, 18)); });
  const std::vector<Object> trees =
      design_trees(designer,
                   {Species::kBroadleaf, Species::kBroadleaf, Species::kBroadleaf, Species::kConifer,
                    Species::kConifer, Species::kPoplar},
                   6);
  add_wilderness(site, trees, designer.integer(2, 6));
  add_odds_and_ends(site, 0.4F);
  add_hills(site, land);
  add_far_scenery(site, trees, 0);
}

}  // namespace whimbrel
