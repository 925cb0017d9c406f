#include <fmt/ranges.h>

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/lab/altitude/lab.h"
#include "whimbrel/lab/avoid/lab.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/world/generate/rooms/course.h"

namespace whimbrel::avoid {
namespace {

constexpr double kPeakGustMS = 3;
constexpr double kArrivalRadiusM = 1;

void lay_course(const std::string& kind, const Random& random, const Photos& photos, Scenario& scenario) {
  Room room = generate_course(kind, random.fork("world"), photos);
  scenario.scene = std::make_shared<Scene>(std::move(room.world));
  scenario.start.position = room.course.start_W;
  scenario.goal = {room.course.target_W.head<2>(), room.course.target_W.z()};
}

void take_route(const ScenarioRequest& request, Scenario& scenario) {
  if (!request.start.empty()) scenario.start.position = Vec3(request.start.data());
  if (request.target.empty()) return;
  scenario.goal = {.target_W = Vec2(request.target.data())};
  if (request.target.size() == 3) scenario.goal.target_height_m = request.target[2];
}

}  // namespace

Scenario draw_scenario(const ScenarioRequest& request, const Needs& needs) {
  Random random = evaluation_stream(request.seed, request.flight);
  const std::string world =
      request.world.empty() ? room_kinds()[request.flight % room_kinds().size()] : request.world;
  const Photos& photos = photos_in(request.textures);
  Scenario scenario{.sim = altitude::vehicle_for(needs, random),
                    .random = random.fork("vehicle"),
                    .arrival_radius_m = kArrivalRadiusM};
  const bool has_course = std::ranges::count(room_kinds(), world) > 0;
  if (has_course) {
    lay_course(world, random, photos, scenario);
  } else {
    scenario.scene = open_scene(world, random, photos);
    if (request.target.empty()) {
      throw InputError(
          "--world {} has no course of boxes; give --start and --target to `fly`, or choose from {}", world,
          fmt::join(room_kinds(), ", "));
    }
  }
  take_route(request, scenario);
  const Vec3& start_W = scenario.start.position;
  const Vec3 target_W(scenario.goal.target_W.x(), scenario.goal.target_W.y(),
                      scenario.goal.target_height_m.value_or(start_W.z()));
  scenario.start.rotation = from_roll_pitch_yaw(0, 0, yaw_towards((target_W - start_W).head<2>()));
  scenario.goal.speed_m_s = request.speed_m_s.value_or(needs.usual_speed_m_s);
  scenario.timeout_s = 25 + 3 * (target_W - start_W).norm() / scenario.goal.speed_m_s +
                       2 * std::abs(target_W.z() - start_W.z());

  scenario.sim.airframe = load_airframe(request.airframe.empty() ? "bebop" : request.airframe);
  scenario.goal.vehicle_radius_m = scenario.sim.airframe.reach_m();
  scenario.sim.blank_camera = request.blank_camera;
  scenario.sim.depth_camera = request.depth_camera;
  // Rooms have no wind, and a user's own world keeps its light and still air, unless others are asked for.
  scenario.sim.wind = wind_with_peak(request.wind_m_s.value_or(world == "yard" ? kPeakGustMS : 0));
  std::string light = request.light;
  if (light.empty() && has_course) light = random.pick(light_kinds());
  if (!light.empty()) {
    scenario.sim.light =
        generate_light(light, scenario.scene->world(), start_W, target_W, random.fork("light"), photos);
  }
  scenario.tags = {{"world", world}, {"light", light.empty() ? "own" : light}};
  return scenario;
}

Measures measure_flight(const Scenario& scenario, const Trial& trial) {
  double nearest_m = 3;
  for (const TrackPoint& point : trial.track) {
    if (point.time_s < trial.track.back().time_s - trial.duration_s) continue;
    if (const auto hit = scenario.scene->nearest(point.X_WB.position, nearest_m)) nearest_m = hit->distance_m;
  }
  const double length_m = (scenario.goal.target_W - scenario.start.position.head<2>()).norm();
  return {{"ground_speed_share", length_m / std::max(trial.duration_s, 1e-3) / scenario.goal.speed_m_s},
          {"least_clearance_m", nearest_m - scenario.sim.airframe.reach_m()}};
}

}  // namespace whimbrel::avoid
