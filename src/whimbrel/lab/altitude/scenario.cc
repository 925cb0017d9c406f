#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/lab/altitude/lab.h"
#include "whimbrel/lab/altitude/obstacles.h"
#include "whimbrel/lab/worlds.h"

namespace whimbrel::altitude {
namespace {

constexpr double kPeakGustMS = 5;
constexpr double kCameraDelayS = 0.1;
constexpr double kOpenRadiusM = 2;

struct Route {
  Vec3 start_W;
  Vec2 target_W;
};

// Level ground with open sky above, where a vehicle can take off or land.
std::optional<Vec3> open_ground(const Scene& scene, const Vec2& point_W) {
  const std::optional<Hit> top = scene.top_at(point_W);
  if (!top || top->normal_W.z() < 0.96) return std::nullopt;
  const Object& object = scene.world().objects[top->object];
  if (object.kind != Kind::kGround || object.name.starts_with("sea")) return std::nullopt;
  const Vec3 low_W = top->point_W + Vec3(0, 0, 0.9);
  if (scene.nearest(low_W, 0.85) ||
      scene.sweep(low_W + Vec3(0, 0, 1.4), low_W + Vec3(0, 0, 40), kOpenRadiusM))
    return std::nullopt;
  return top->point_W;
}

// From open ground to open ground, straight through something that a level flight would hit.
Route draw_route(const Scene& scene, Random random) {
  const Obstacles obstacles(scene, 2);
  for (int attempt = 0; attempt < 5000 && !obstacles.empty(); ++attempt) {
    const Vec2 through_W = obstacles.pick(random).center().head<2>();
    const double yaw_rad = random.uniform(-kPi, kPi);
    const Vec2 direction_W = direction_of(yaw_rad);
    const double length_m = random.uniform(40, 70);
    const Vec2 from_W = through_W - random.uniform(0.2, 0.8) * length_m * direction_W;
    const std::optional<Vec3> start_W = open_ground(scene, from_W);
    const std::optional<Vec3> end_W = open_ground(scene, from_W + length_m * direction_W);
    if (!start_W || !end_W) continue;
    const Vec3 level_W = *start_W + Vec3(0, 0, 1.6);
    const auto hit = scene.sweep(level_W, {end_W->x(), end_W->y(), level_W.z()}, 0.25);
    if (hit && scene.world().objects[hit->object].kind != Kind::kGround) return {*start_W, end_W->head<2>()};
  }
  throw InputError("found no route across an obstacle in the world '{}'; give --start and --target",
                   scene.world().name);
}

Route choose_route(const ScenarioRequest& request, const Scene& scene, const Random& random) {
  if (request.target.empty()) {
    if (!request.start.empty()) throw InputError("--start needs a --target");
    return draw_route(scene, random);
  }
  const Vec3 start_W = request.start.empty() ? Vec3(0, 0, Obstacles(scene, 0).ground_at(Vec2::Zero()))
                                             : Vec3(request.start.data());
  return {start_W, Vec2(request.target.data())};
}

}  // namespace

SimOptions vehicle_for(const Needs& needs, const Random& random) {
  SimOptions sim{.frames_per_s = needs.decisions_per_s, .camera_delay_s = kCameraDelayS};
  if (needs.camera) {
    sim.camera = draw_camera(*needs.camera, random.fork("camera"));
    sim.camera->range_m = needs.sight_range_m.value_or(sim.camera->range_m);
  }
  return sim;
}

Scenario draw_scenario(const ScenarioRequest& request, const Needs& needs) {
  Random random = evaluation_stream(request.seed, request.flight);
  const std::string world =
      request.world.empty() ? world_kinds()[request.flight % world_kinds().size()] : request.world;
  const Photos& photos = photos_in(request.textures);
  Scenario scenario{.scene = open_scene(world, random, photos), .random = random.fork("vehicle")};

  const Route route = choose_route(request, *scenario.scene, random.fork("route"));
  const Vec2 line_W = route.target_W - route.start_W.head<2>();
  scenario.start = {route.start_W, from_roll_pitch_yaw(0, 0, yaw_towards(line_W.head<2>()))};
  scenario.goal = {.target_W = route.target_W,
                   .speed_m_s = request.speed_m_s.value_or(needs.usual_speed_m_s)};
  if (request.target.size() == 3) scenario.goal.target_height_m = request.target[2];
  const double up_and_down_m =
      80 + std::abs(route.start_W.z()) + std::abs(scenario.goal.target_height_m.value_or(0));
  scenario.timeout_s = 20 + 2 * line_W.norm() / scenario.goal.speed_m_s +
                       up_and_down_m / std::min(scenario.goal.speed_m_s, 1.5);

  scenario.sim = vehicle_for(needs, random);
  if (!request.airframe.empty()) scenario.sim.airframe = load_airframe(request.airframe);
  scenario.sim.blank_camera = request.blank_camera;
  // A user's own world keeps its own light and still air, unless others are asked for.
  const bool generated = is_generated(world);
  scenario.sim.wind = wind_with_peak(request.wind_m_s.value_or(generated ? kPeakGustMS : 0));
  std::string light = request.light;
  if (light.empty() && generated) light = random.pick(light_kinds());
  if (!light.empty()) {
    const Vec3 eye_W = route.start_W + Vec3(0, 0, needs.launch_height_m);
    scenario.sim.light =
        generate_light(light, scenario.scene->world(), eye_W,
                       {route.target_W.x(), route.target_W.y(), eye_W.z()}, random.fork("light"), photos);
  }
  scenario.tags = {{"world", world}, {"light", light.empty() ? "own" : light}};
  return scenario;
}

}  // namespace whimbrel::altitude
