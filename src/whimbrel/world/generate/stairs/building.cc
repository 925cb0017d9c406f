#include "whimbrel/world/generate/stairs/building.h"

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/world/generate/stairs/works.h"

namespace whimbrel {
namespace stairway {
namespace {

std::string exact_kind(const std::string& kind, Random random) {
  const std::vector<std::string>& kinds = building_kinds();
  if (std::ranges::find(kinds, kind) == kinds.end())
    throw InputError("there is no building '{}': {}", kind, suggest(kind, kinds));
  if (kind == "stairs") return kinds[random.integer(1, 4)];
  if (kind == "storeys") return kinds[random.integer(6, 7)];
  return kind;
}

Works begin_works(const std::string& kind, Designer& designer, const BuildingOptions& options,
                  bool entrance) {
  Plan plan = draw_plan(kind, designer, options, entrance);
  Style style(designer, plan);
  if (kind == "stairs-study") {
    style.open_risers = false;
    style.body = Body::kSolid;
  }
  if (kind == "stairs-none") {
    plan.staircases.clear();
    plan.floors = {{.ceiling_m = designer.between(2.4, 3.2), .ways = plan.floors[0].ways}};
    plan.terrace.reset();
    plan.route.resize(2);
    plan.up.target_W = {2, 0, 3};
    plan.down = plan.up;
  }
  return {designer, std::move(plan), std::move(style)};
}

void tag(Building& building, const Works& works) {
  constexpr std::array kForms = {"straight", "L", "U"};
  constexpr std::array kGuards = {"open", "rail", "rail", "rail", "glass", "parapet", "wall"};
  const Plan& plan = works.plan;
  building.tags["place"] = plan.indoors ? "indoors" : "outdoors";
  if (plan.staircases.empty()) return;
  building.tags["shape"] = kForms.at(static_cast<int>(plan.staircases[0].form));
  building.tags["risers"] = works.style.open_risers ? "open" : "closed";
  building.tags["sides"] = kGuards.at(static_cast<int>(works.style.sides[0]));
}

Building build(Works& works) {
  const Plan& plan = works.plan;
  Building building{.up = plan.up, .down = plan.down, .indoors = plan.indoors};
  for (int storey = 0; storey < std::ssize(plan.staircases); ++storey) {
    const Staircase& stairs = plan.staircases[storey];
    const std::vector<int> ids = build_steps(works, stairs, paint_steps(works.designer, works.style, stairs));
    build_sides(works, stairs);
    for (int i = 0; i < std::ssize(ids); ++i) {
      const Point head = stairs.feet[i].at(stairs.length_m(i), 0, stairs.rise_m * stairs.risers[i]);
      building.flights.push_back({stairs.feet[i].origin.cast<double>(), head.cast<double>(), stairs.width_m,
                                  stairs.risers[i], storey, ids[i]});
    }
    if (ids.size() > 1 && stairs.winders == 0) {
      building.landings.push_back(
          {{lifted(stairs.landing.center(), stairs.landing_entry.origin.z()).cast<double>()},
           stairs.landing.sizes().cast<double>()});
    }
  }
  build_floors(works);
  if (plan.terrace) build_terrace(works);
  if (plan.indoors) build_rooms(works);
  for (const Floor& floor : plan.floors) {
    furnish(works, floor, floor.z_m > 0 ? plan.terrace.value_or(plan.shell) : plan.shell,
            plan.staircases.empty() ? 0.7 : 0.3);
    building.floors_z_m.push_back(floor.z_m);
  }
  for (const Point& point : plan.route) building.route_W.emplace_back(point.cast<double>());
  tag(building, works);
  return building;
}

void move(Building& building, const Pose& X_WO, double yaw_rad, int first_object) {
  const auto move_place = [&](Place& place) {
    place = {X_WO * place.position_W, wrap_angle(place.yaw_rad + yaw_rad)};
  };
  for (double& z_m : building.floors_z_m) z_m += X_WO.position.z();
  for (StairFlight& flight : building.flights) {
    flight.foot_W = X_WO * flight.foot_W;
    flight.head_W = X_WO * flight.head_W;
    flight.object += first_object;
  }
  for (StairLanding& landing : building.landings) move_place(landing.middle);
  for (StairTrip* trip : {&building.up, &building.down}) {
    move_place(trip->start);
    trip->target_W = X_WO * trip->target_W;
  }
  for (Vec3& point : building.route_W) point = X_WO * point;
}

}  // namespace

void Works::put(Object object, const Frame& frame) {
  if (object.shape->empty()) return;
  object.name = fmt::format("{} {}", object.name, objects.size());
  object.X_WO = frame.pose();
  objects.push_back(std::move(object));
}

}  // namespace stairway

const std::vector<std::string>& building_kinds() {
  static const std::vector<std::string> kKinds = {
      "stairs",  "stairs-straight", "stairs-l",      "stairs-u",     "stairs-outdoor",
      "storeys", "storeys-well",    "storeys-apart", "stairs-study", "stairs-none"};
  return kKinds;
}

BuildingWorld generate_building(const std::string& kind, Random random, const Photos& photos,
                                const BuildingOptions& options) {
  const std::string exact = stairway::exact_kind(kind, random.fork("kind"));
  Designer designer(random.fork(exact), photos);
  stairway::Works works = stairway::begin_works(exact, designer, options, false);
  Building building = stairway::build(works);
  stairway::build_surroundings(works);
  World world{exact, std::move(works.objects)};
  std::string& light = building.tags["light"];
  if (building.indoors) {
    light = designer.chance(0.2) ? "dim" : "lit";
    world.light =
        generate_indoor_light(world, light == "dim" ? designer.between(0.05, 0.25) : 1, random.fork("light"));
  } else {
    constexpr std::array kLights = {"day",      "day",  "day",   "overcast", "overcast",
                                    "overcast", "dusk", "night", "fog",      "glare"};
    light = designer.pick(kLights);
    world.light = generate_light(light, world, building.up.start.position_W, Vec3(1, 0, 1),
                                 random.fork("light"), photos);
    world.light.occlusion_m = 0.4F;
  }
  return {std::move(world), std::move(building)};
}

Building add_building(World& world, const std::string& kind, const Place& place, Random random,
                      const Photos& photos) {
  using stairway::Rect;
  const std::string exact = stairway::exact_kind(kind, random.fork("kind"));
  Designer designer(random.fork(exact), photos);
  stairway::Works works = stairway::begin_works(exact, designer, {}, true);
  Building building = stairway::build(works);

  // The floor lies just above the roads and paving that may be there.
  const Pose X_WO{place.position_W + Vec3(0, 0, 0.04), from_roll_pitch_yaw(0, 0, place.yaw_rad)};
  const Eigen::Affine3f to_world = (Eigen::Translation3d(X_WO.position) * X_WO.rotation).cast<float>();
  const Rect ground = stairway::grown(Rect(works.plan.shell).extend(works.plan.route[0].head<2>()), 1.5F);
  std::erase_if(world.objects, [&](Object object) {
    object.X_WO = to_world.inverse() * object.X_WO;
    return object.kind != Kind::kGround && ground.intersects(stairway::footprint_of(object));
  });
  stairway::move(building, X_WO, place.yaw_rad, static_cast<int>(world.objects.size()));
  for (Object& object : works.objects) object.X_WO = to_world * object.X_WO;
  const World added{.objects = std::move(works.objects)};
  std::ranges::copy(added.objects, std::back_inserter(world.objects));
  std::ranges::copy(generate_indoor_light(added, 1, random.fork("light")).lamps,
                    std::back_inserter(world.light.lamps));
  return building;
}

}  // namespace whimbrel
