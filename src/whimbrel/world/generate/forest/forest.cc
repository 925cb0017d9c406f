#include "whimbrel/world/generate/features.h"
#include "whimbrel/world/generate/forest/parts.h"

namespace whimbrel {
namespace {

// Returns the floor's surface too, for the plain around it.
std::pair<TrailMap, Surface> grow(World& world, const ForestOptions& options, const Random& random,
                                  const Photos& photos) {
  TrailMap map = forest::lay_trails(options, random.fork("trails"));
  const forest::Ground ground(map, options, random.fork("hills"));
  for (Trail& trail : map.trails) {
    for (Trail::Station& station : trail.stations)
      station.point_W.z() = ground.at(station.point_W.head<2>()).z();
  }
  Designer designer(random.fork("look"), photos);
  const forest::Look look = forest::design_look(designer, options.plain, photos);
  std::vector<Object> objects = forest::plant_woods(designer, look, map, ground, options);
  objects.push_back(ground.build(map, look.floor, options.plain, random.fork("floor")));

  const Eigen::Affine3d X_WF = Eigen::Translation3d(options.start.position_W) *
                               Eigen::AngleAxisd(options.start.yaw_rad, Vec3::UnitZ());
  for (Object& object : objects) {
    object.X_WO = X_WF.cast<float>();
    world.objects.push_back(std::move(object));
  }
  for (Trail& trail : map.trails) {
    for (Trail::Station& station : trail.stations) station.point_W = X_WF * station.point_W;
  }
  return {std::move(map), look.floor};
}

}  // namespace

TrailMap add_forest(World& world, const ForestOptions& options, const Random& random, const Photos& photos) {
  return grow(world, options, random, photos).first;
}

Forest generate_forest(const ForestOptions& options, const Random& random, const Photos& photos) {
  World world{.name = kForest};
  auto [map, floor] = grow(world, options, random, photos);
  floor.material.overlay = nullptr;
  world.objects.push_back(design_plain(floor, "plain"));
  world.objects.back().X_WO.pretranslate(options.start.position_W.cast<float>());
  world.light = generate_forest_light("day", map.start_W(), map.end_W(), random.fork("light"), photos);
  return {std::move(world), std::move(map)};
}

Light generate_forest_light(const std::string& kind, const Vec3& from_W, const Vec3& to_W, Random random,
                            const Photos& photos) {
  Light light = generate_light(kind, {}, from_W, to_W, random.fork("open"), photos);
  const auto shade = static_cast<float>(random.uniform(0.6, 1));
  light.ambient_from_sky *= shade * Colour(1, 1, 0.85F);
  // Sunlit leaves glow from below.
  light.ambient_from_ground *= 1.2F * shade;
  light.visibility_m = kind == "fog" ? random.log_uniform(22, 90)
                                     : std::min(light.visibility_m, random.log_uniform(400, 3000));
  return light;
}

}  // namespace whimbrel
