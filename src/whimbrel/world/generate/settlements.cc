// Worlds built along streets.

#include "whimbrel/world/generate/layouts.h"

namespace whimbrel {
namespace {

// A grid of streets with pavements. Returns their carriageways.
std::vector<Lot> add_streets(Site& site, float spacing_m, float pavement_m) {
  Designer& designer = site.designer;
  const Surface asphalt = designer.ground(Pattern::kAsphalt);
  const Surface paving = designer.ground(designer.chance(0.6) ? Pattern::kPaving : Pattern::kConcrete);
  std::vector<Lot> streets;
  for (const float yaw : {0.0F, kRightAngle}) {
    for (float offset = designer.between(-55, -20); offset < 60;) {
      const Lot street{Lot{.yaw_rad = yaw}.at(0, offset), {500, designer.between(3, 5)}, yaw};
      const Lot with_pavements{street.centre, street.half + Spot(0, pavement_m), yaw};
      add_road(site, asphalt, street);
      add_paving(site, paving, with_pavements, 2, "pavement");
      site.roads.back() = with_pavements;
      streets.push_back(street);
      offset += spacing_m * designer.between(0.85, 1.3);
    }
  }
  return streets;
}

// Walks along each side of each street. `build` uses the frontage that starts at its lot's centre, and
// returns how much of it. That lot's y axis points away from the street.
void line_streets(Site& site, const std::vector<Lot>& streets, float pavement_m,
                  const std::function<float(const Lot&)>& build) {
  for (const Lot& street : streets) {
    for (const float turn : {0.0F, 2 * kRightAngle}) {
      const Lot side{street.centre, street.half, street.yaw_rad + turn};
      for (float along = site.designer.between(0, 8) - kHalfSize; along < kHalfSize - 8;) {
        along += build({side.at(along, side.half.y() + pavement_m + 0.1F), Spot::Zero(), side.yaw_rad});
      }
    }
  }
}

// Returns false if there is no room.
bool build_on(Site& site, const Lot& frontage, float setback_m, const Point& size, Roof roof) {
  const Lot lot{frontage.at(size.x() / 2, setback_m + size.y() / 2), size.head<2>() / 2, frontage.yaw_rad};
  if (!site.reserve(lot)) return false;
  site.put(design_building(site.designer, size, roof), lot.centre, lot.yaw_rad);
  return true;
}

void dress_streets(Site& site, const std::vector<Lot>& streets, const std::vector<Object>& trees,
                   int traffic) {
  Designer& designer = site.designer;
  const Object lamp_post = design_lamp_post(designer, designer.between(4, 9));
  for (const Lot& street : streets) {
    add_street_lamps(site, street, lamp_post);
    add_traffic(site, street, designer.integer(1, traffic));
    for (int i = designer.integer(2, 10); i > 0; --i) {
      const float side = i % 2 == 0 ? 1 : -1;
      const Spot spot = street.at(designer.between(-kHalfSize, kHalfSize), side * (street.half.y() + 0.9F));
      const bool tree = designer.chance(0.3);
      const Object thing =
          tree ? designer.pick(trees)
               : (designer.chance(0.25) ? design_sign(designer) : design_street_clutter(designer));
      const auto at_junction = [&](const Lot& other) { return other.overlaps({spot, {0.3F, 0.3F}}); };
      if (std::ranges::none_of(streets, at_junction))
        site.place(thing, spot, street.yaw_rad, tree ? 0.7F : 1, true);
    }
  }
}

}  // namespace

void lay_out_town(Site& site) {
  Designer& designer = site.designer;
  constexpr std::array kGrounds = {Pattern::kPaving, Pattern::kConcrete, Pattern::kAsphalt, Pattern::kGrass,
                                   Pattern::kSoil};
  site.put(design_plain(designer.ground(designer.pick(kGrounds)), "ground"), Spot::Zero());
  add_patches(site, designer.integer(0, 6));
  const float pavement = designer.between(1.8, 3.5);
  const std::vector<Lot> streets = add_streets(site, 55, pavement);
  for (int i = designer.integer(1, 2); i > 0; --i) add_hall(site);
  for (int i = designer.integer(1, 2); i > 0; --i) add_alley(site);
  const float tallest = designer.between(11, 20);
  const double built_share = designer.uniform(0.5, 0.95);
  const double flat_share = designer.uniform(0.3, 0.95);
  line_streets(site, streets, pavement, [&](const Lot& frontage) {
    if (!designer.chance(built_share)) return 12.0F;
    const bool tower = designer.chance(0.05);
    const Point size{designer.between(9, 24), designer.between(8, 16),
                     tower ? designer.between(20, 30) : designer.between(6, tallest)};
    const Roof roof =
        tower || designer.chance(flat_share) ? Roof::kFlat : static_cast<Roof>(designer.integer(1, 3));
    if (!build_on(site, frontage, designer.between(0.2, 2), size, roof)) return 3.0F;
    return size.x() + (designer.chance(0.35) ? 0.1F : designer.between(2, 9));
  });
  site.scatter(designer.integer(2, 12), [&] {  // Behind the street fronts.
    const Point size{designer.between(7, 18), designer.between(6, 12), designer.between(4, tallest)};
    return design_building(designer, size, static_cast<Roof>(designer.integer(0, 2)));
  });
  const std::vector<Object> trees = design_trees(
      designer,
      {Species::kBroadleaf, Species::kBroadleaf, Species::kBroadleaf, Species::kPoplar, Species::kConifer},
      3);
  dress_streets(site, streets, trees, 6);
  site.scatter_copies(designer.integer(3, 22), trees);
  add_odds_and_ends(site, 1);
  add_hills(site, designer.ground(Pattern::kGrass));
  add_far_scenery(site, trees, designer.integer(0, 50));
}

void lay_out_suburb(Site& site) {
  Designer& designer = site.designer;
  const Surface grass = designer.ground(Pattern::kGrass);
  site.put(design_plain(grass, "ground"), Spot::Zero());
  add_patches(site, designer.integer(2, 8));
  const std::vector<Lot> streets = add_streets(site, 68, 1.5F);
  if (designer.chance(0.7)) add_hall(site);
  add_alley(site);
  site.scatter(designer.integer(0, 1), [&] {  // A school.
    return design_building(designer, {designer.between(24, 40), 13, designer.between(7, 14)},
                           designer.chance(0.5) ? Roof::kFlat : Roof::kHip);
  });
  const Surface drive = designer.ground(Pattern::kPaving);
  line_streets(site, streets, 1.5F, [&](const Lot& frontage) {
    constexpr std::array kRoofs = {Roof::kGable, Roof::kGable, Roof::kGable, Roof::kHip,
                                   Roof::kHip,   Roof::kShed,  Roof::kFlat};
    const Point size{designer.between(8, 15), designer.between(6.5, 10), designer.between(4.5, 10)};
    const float setback = designer.between(3, 7);
    if (designer.chance(0.15) || !build_on(site, frontage, setback, size, designer.pick(kRoofs))) return 7.0F;
    if (designer.chance(0.7)) {
      site.place(design_boundary(designer, size.x()), frontage.at(size.x() / 2, 0.9F), frontage.yaw_rad);
    }
    const Lot driveway{frontage.at(size.x() + 2, 4), {1.5F, 4.1F}, frontage.yaw_rad};
    add_paving(site, drive, driveway, 1, "driveway");
    if (designer.chance(0.4))
      site.place(design_car(designer), driveway.centre, frontage.yaw_rad + kRightAngle);
    return size.x() + designer.between(4.5, 11);
  });
  const std::vector<Object> trees =
      design_trees(designer,
                   {Species::kBroadleaf, Species::kBroadleaf, Species::kBroadleaf, Species::kConifer,
                    Species::kConifer, Species::kPoplar},
                   5);
  dress_streets(site, streets, trees, 4);
  site.scatter(designer.integer(1, 5), [&] {
    return design_building(designer, {designer.between(3, 6), 3, designer.between(2.4, 3.6)}, Roof::kGable);
  });
  site.scatter_copies(designer.integer(20, 65), trees);
  add_odds_and_ends(site, 0.7F);
  add_hills(site, grass);
  add_far_scenery(site, trees, designer.integer(0, 10));
}

}  // namespace whimbrel
