#include "whimbrel/core/error.h"
#include "whimbrel/lab/altitude/lab.h"
#include "whimbrel/lab/trail/lab.h"
#include "whimbrel/lab/trail/views.h"
#include "whimbrel/lab/worlds.h"

namespace whimbrel::trail {
namespace {

constexpr double kPeakGustMS = 3;  // Trees shelter a trail.

// A walker's map: a point every 10 m, all of it a few metres out and each point a little more.
std::vector<Vec2> sketch_route(const TrailMap& map, Random random) {
  const Vec2 shift{random.normal(0, 1.5), random.normal(0, 1.5)};
  std::vector<Vec2> route_W;
  for (int station = map.start; station <= map.end; station += Trail::steps(10))
    route_W.emplace_back(map.main().spot(station) + shift +
                         Vec2{random.normal(0, 0.5), random.normal(0, 0.5)});
  return route_W;
}

}  // namespace

Scenario draw_scenario(const ScenarioRequest& request, const Needs& needs, double length_m) {
  Random random = evaluation_stream(request.seed, request.flight);
  const Photos& photos = photos_in(request.textures);
  const bool forest = request.world.empty() || request.world == kForest;
  if (!forest && request.target.empty())
    throw InputError("only a generated forest says where its trail ends; give --start and --target");
  Scenario scenario{.goal = {.speed_m_s = request.speed_m_s.value_or(needs.usual_speed_m_s)},
                    .sim = altitude::vehicle_for(needs, random),
                    .random = random.fork("vehicle")};
  Vec3 start_W = Vec3::Zero();
  if (forest) {
    // Every fourth forest has forks at which the target's direction is no guide, and comes with a route.
    const bool routed = request.flight % 4 == 3;
    auto [world, map] =
        generate_forest({.length_m = length_m, .misleading_forks = routed}, random.fork("world"), photos);
    scenario.scene = std::make_shared<Scene>(std::move(world));
    start_W = map.start_W();
    scenario.goal.target_W = map.end_W().head<2>();
    if (routed && request.target.empty()) scenario.goal.route_W = sketch_route(map, random.fork("route"));
    scenario.truth = std::move(map);
  } else {
    scenario.scene = open_scene(request.world, random, photos);
  }
  if (!request.start.empty()) start_W = Vec3(request.start.data());
  if (!request.target.empty()) scenario.goal.target_W = Vec2(request.target.data());
  if (request.target.size() == 3) scenario.goal.target_height_m = request.target[2];
  const Vec2 line_W = scenario.goal.target_W - start_W.head<2>();
  scenario.start = {start_W, from_roll_pitch_yaw(0, 0, yaw_towards(line_W))};
  scenario.timeout_s = 90 + 4 * line_W.norm() / std::min(scenario.goal.speed_m_s, 3.0);

  if (!request.airframe.empty()) scenario.sim.airframe = load_airframe(request.airframe);
  scenario.sim.range_forward = true;
  scenario.sim.blank_camera = request.blank_camera;
  // A user's own world keeps its own light and still air, unless others are asked for.
  scenario.sim.wind = wind_with_peak(request.wind_m_s.value_or(forest ? kPeakGustMS : 0));
  const std::string light = request.light.empty() && forest ? draw_light_kind(random) : request.light;
  if (!light.empty()) {
    const Vec3 eye_W = start_W + Vec3(0, 0, needs.launch_height_m);
    scenario.sim.light = generate_forest_light(
        light, eye_W, scenario.start * Vec3(30, 0, needs.launch_height_m), random.fork("light"), photos);
  }
  scenario.tags = {{"light", light.empty() ? "own" : light},
                   {"guide", scenario.goal.route_W.empty() ? "target" : "route"}};
  return scenario;
}

}  // namespace whimbrel::trail
