#include "whimbrel/world/generate/journey.h"

#include "whimbrel/world/generate/features.h"
#include "whimbrel/world/generate/forest/forest.h"
#include "whimbrel/world/generate/rooms/course.h"
#include "whimbrel/world/generate/stairs/building.h"

namespace whimbrel {
namespace {

constexpr double kTrailM = 80;
constexpr float kVergeM = 4;
constexpr float kToStreetM = 31;  // From the trail's end, and as far again to the yard.
constexpr double kToDoorM = 4;    // From where `add_building` begins the way in.
constexpr double kBeforeStairsM = 2.2;
constexpr float kVillageHalfM = 22;
constexpr float kLiftM =
    0.03F;  // The forest's floor runs on beyond its trees, and all else must lie over it.

void move_into(World& world, std::vector<Object> objects, const Vec3& shift_W) {
  for (Object& object : objects) {
    object.X_WO.pretranslate(shift_W.cast<float>());
    world.objects.push_back(std::move(object));
  }
}

// The trees end at a line that runs north, and the trail must lead out across it, not along it.
TrailMap add_woods(World& world, const Random& random, const Photos& photos) {
  for (uint64_t draw = 0;; ++draw) {
    world.objects.clear();
    TrailMap map = add_forest(world, {.length_m = kTrailM, .open_ends = true, .spacing_m = 28},
                              random.fork("forest", draw), photos);
    if (std::abs(map.main().yaw_rad(map.end - Trail::steps(10), map.end)) < radians(45)) return map;
  }
}

// Houses along one side of the street. One stands across the way from the forest to the yard.
void add_houses(Site& site, float side, float kerb_m) {
  constexpr std::array kRoofs = {Roof::kGable, Roof::kGable, Roof::kGable, Roof::kHip,
                                 Roof::kHip,   Roof::kShed,  Roof::kFlat};
  Designer& designer = site.designer;
  const auto build = [&](float north_m) {
    const Point size{designer.between(8, 14), designer.between(6.5, 9), designer.between(4.5, 10)};
    const Lot lot{{side * (kerb_m + designer.between(2, 6) + size.y() / 2), north_m},
                  size.head<2>() / 2,
                  -side * kRightAngle};
    if (!site.reserve(lot)) return;
    site.put(design_building(designer, size, designer.pick(kRoofs)), lot.centre, lot.yaw_rad);
    if (designer.chance(0.7))
      site.place(design_boundary(designer, size.x()), {side * (kerb_m + 0.9F), north_m}, lot.yaw_rad);
  };
  build(designer.between(-2.5, 2.5));
  for (const float way : {-1.0F, 1.0F}) {
    float north_m = designer.between(15, 19);
    while (north_m < 55) {
      build(way * north_m);
      north_m += designer.between(14, 20);
    }
  }
}

// Its street runs north through `centre_W`.
void add_village(World& world, const Vec2& centre_W, const Random& random, const Photos& photos) {
  Designer designer(random, photos);
  const Surface grass = designer.ground(Pattern::kGrass);
  const std::vector<Object> trees = design_trees(
      designer, {Species::kBroadleaf, Species::kBroadleaf, Species::kConifer, Species::kPoplar}, 4);
  Site country(designer);
  country.put(design_plain(grass, "ground"), Spot::Zero());
  add_hills(country, grass);
  add_far_scenery(country, trees, designer.integer(0, 6));
  move_into(world, std::move(country.objects), {centre_W.x(), centre_W.y(), 0});

  Site site(designer);
  const float outskirts_m = (kHalfSize - kVillageHalfM) / 2 - 0.01F;
  for (const float side : {-1.0F, 1.0F})
    site.reserve({{side * (kVillageHalfM + outskirts_m), 0}, {outskirts_m, kHalfSize - 0.01F}});
  // Grass covers the forest's floor where no trees stand on it, before the trail and beyond it.
  add_paving(site, grass, {.half = {kToStreetM - kVergeM, 2 * kHalfSize}}, 0, "green");
  add_paving(site, grass, {Spot(-kVergeM - 20, 0) - centre_W.cast<float>(), {20, 2 * kHalfSize}}, 0, "green");
  const Lot street{Spot::Zero(), {500, designer.between(3, 4)}, kRightAngle};
  add_road(site, designer.ground(Pattern::kAsphalt), street);
  const float kerb_m = street.half.y() + 1.5F;
  site.roads.back().half.y() = kerb_m;
  add_paving(site, designer.ground(Pattern::kPaving), site.roads.back(), 2, "pavement");
  for (const float side : {-1.0F, 1.0F}) add_houses(site, side, kerb_m);
  add_street_lamps(site, street, design_lamp_post(designer, designer.between(4, 9)));
  add_traffic(site, street, designer.integer(2, 6));
  site.scatter_copies(designer.integer(12, 30), trees, {.half = {kVillageHalfM - 4, 55}});
  add_odds_and_ends(site, 0.3F);
  move_into(world, std::move(site.objects), {centre_W.x(), centre_W.y(), kLiftM});
}

// A yard as `avoid` knows it, but open at both ends.
Course add_yard(World& world, const Vec2& gate_W, const Random& random, const Photos& photos) {
  Room yard = generate_course("yard", random, photos, {{gate_W.x(), gate_W.y(), 2 * kLiftM}});
  std::erase_if(yard.world.objects, [&](const Object& object) {
    if (object.kind == Kind::kGround) return object.name.starts_with("ground");
    const double x_m = bounds_of(object).center().x();
    return x_m < gate_W.x() - 1 || x_m > yard.course.target_W.x() + 1;
  });
  move_into(world, std::move(yard.world.objects), Vec3::Zero());
  return yard.course;
}

std::vector<double> place_at(const Vec3& p_W) { return {p_W.x(), p_W.y(), p_W.z()}; }

}  // namespace

JourneyWorld generate_journey(const Random& random, const Photos& photos) {
  JourneyWorld journey{.world = {.name = kJourney}};
  World& world = journey.world;
  const TrailMap map = add_woods(world, random, photos);
  const Vec2 trail_end_W = map.end_W().head<2>();
  add_village(world, trail_end_W + Vec2(kToStreetM, 0), random.fork("village"), photos);
  const Course course = add_yard(world, trail_end_W + Vec2(2 * kToStreetM, 0), random.fork("yard"), photos);

  // Only once it is built is it known where its way in begins.
  World alone;
  const Building building = add_building(alone, "stairs", {}, random.fork("building"), photos);
  Vec3 shift_W = course.target_W - building.up.start.position_W;
  shift_W.z() = kLiftM;
  move_into(world, std::move(alone.objects), shift_W);
  journey.building_lamps = alone.light.lamps;
  for (Lamp& lamp : journey.building_lamps) lamp.position_W += shift_W;
  journey.tags = building.tags;

  const Vec3 foot_W = building.flights.front().foot_W + shift_W;
  const double inside_door_m = foot_W.x() - course.target_W.x() - kToDoorM;
  const Vec3 hall_W = foot_W - std::min(kBeforeStairsM, inside_door_m - 0.8) * Vec3::UnitX();
  const Vec3 pad_W = map.main().at(0).point_W;
  journey.places = {{"pad", place_at(pad_W)},
                    {"trail_end", {trail_end_W.x(), trail_end_W.y()}},
                    {"yard_gate", place_at(course.start_W)},
                    {"yard_end", place_at(course.target_W)},
                    {"hall", place_at(hall_W)},
                    {"stairs_foot", place_at(foot_W)},
                    {"upstairs", place_at(building.up.target_W + shift_W)}};
  world.light = generate_light("day", world, pad_W, map.end_W(), random.fork("light"), photos);
  world.light.lamps = journey.building_lamps;
  return journey;
}

}  // namespace whimbrel
