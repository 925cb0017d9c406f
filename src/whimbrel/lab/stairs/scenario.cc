#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/scan.h"
#include "whimbrel/lab/collection.h"
#include "whimbrel/lab/stairs/lab.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/world/generate/stairs/building.h"

namespace whimbrel::stairs {
namespace {

constexpr double kOutdoorGustMS = 3;
constexpr double kFramesPerS = 5;
constexpr double kCameraDelayS = 0.1;
constexpr double kLandingRadiusM = 1;
constexpr double kHighestTargetM = 1.9;  // Over its floor.

// Whether the lidar gets no return from a floor or a flight on the way.
bool has_black_ground(const Scene& scene, const Building& building) {
  std::vector<Vec3> places_W = {building.up.start.position_W, building.up.target_W};
  for (const StairFlight& flight : building.flights)
    places_W.emplace_back((flight.foot_W + flight.head_W) / 2);
  return std::ranges::any_of(places_W, [&](const Vec3& place_W) {
    MountedLidar lidar({}, Random(0, "probe"));
    const Pose X_WB{place_W + Vec3::UnitZ()};
    lidar.follow(1, X_WB, X_WB);
    return std::isinf(distance_towards(*lidar.newest(scene), 0));
  });
}

void set_trip(Scenario& scenario, const Building& building, bool up) {
  const StairTrip& trip = up ? building.up : building.down;
  scenario.start = {trip.start.position_W, from_roll_pitch_yaw(0, 0, trip.start.yaw_rad)};
  scenario.goal = {.target_W = trip.target_W.head<2>(), .target_height_m = trip.target_W.z()};
  scenario.floor_z_m = trip.target_W.z();
  scenario.tags = building.tags;
  scenario.tags["way"] = up ? "up" : "down";
  scenario.tags["ground"] = has_black_ground(*scenario.scene, building) ? "black" : "visible";
  scenario.truth = building;
}

void set_users_trip(Scenario& scenario, const ScenarioRequest& request) {
  if (request.target.empty())
    throw InputError("say where to land with --target X,Y,Z, where Z is the height of that floor");
  if (!request.start.empty()) scenario.start.position = Vec3(request.start.data());
  scenario.goal = {.target_W = Vec2(request.target.data())};
  scenario.start.rotation =
      from_roll_pitch_yaw(0, 0, yaw_towards(scenario.goal.target_W - scenario.start.position.head<2>()));
  const bool has_height = request.target.size() == 3;
  if (has_height) scenario.goal.target_height_m = request.target[2];
  const double top_z_m = 0.45 + scenario.goal.target_height_m.value_or(scenario.start.position.z() + 3.6);
  const auto floor = scenario.scene->cast({request.target[0], request.target[1], top_z_m}, -Vec3::UnitZ(),
                                          has_height ? kHighestTargetM + 0.45 : 3.6);
  // Where there is no floor, the flight shows how the skill gives up.
  scenario.floor_z_m = floor ? floor->point_W.z() : top_z_m;
  scenario.tags.erase("way");
}

}  // namespace

Scenario draw_scenario(const ScenarioRequest& request, const Needs& needs) {
  const Random random = evaluation_stream(request.seed, request.flight);
  const std::string world = request.world.empty() ? "stairs" : request.world;
  const Photos& photos = photos_in(request.textures);
  Scenario scenario{.random = random.fork("vehicle"), .arrival_radius_m = kLandingRadiusM};
  bool windy = false;
  if (std::ranges::count(building_kinds(), world) > 0) {
    BuildingWorld made = generate_building(world, random.fork("world"), photos);
    scenario.scene = std::make_shared<Scene>(std::move(made.world));
    set_trip(scenario, made.building, request.flight % 2 == 0 || world == "stairs-study");
    windy = !made.building.indoors;
  } else {
    scenario.scene = open_scene(world, random, photos);
  }
  if (!scenario.truth.has_value() || !request.start.empty() || !request.target.empty())
    set_users_trip(scenario, request);
  scenario.goal.speed_m_s = request.speed_m_s.value_or(needs.usual_speed_m_s);
  const double climb_m = std::abs(*scenario.floor_z_m - scenario.start.position.z());
  const double range_m = (scenario.goal.target_W - scenario.start.position.head<2>()).norm();
  scenario.timeout_s = 100 + (3 * range_m + 20 * climb_m) / std::min(scenario.goal.speed_m_s, 1.0);

  scenario.sim = {.airframe = load_airframe(request.airframe.empty() ? "bebop" : request.airframe),
                  .wind = wind_with_peak(request.wind_m_s.value_or(windy ? kOutdoorGustMS : 0)),
                  .noise = SensorNoise::indoors(),
                  .X_BC = {.rotation = from_roll_pitch_yaw(0, needs.camera_pitch_rad, 0)},
                  .frames_per_s = kFramesPerS,
                  .camera_delay_s = kCameraDelayS,
                  .blank_camera = request.blank_camera,
                  .lidar = needs.lidar};
  scenario.goal.vehicle_radius_m = scenario.sim.airframe.reach_m();
  if (needs.camera) scenario.sim.camera = draw_camera(*needs.camera, random.fork("camera"));
  if (!request.light.empty()) {
    const Vec3 eye_W = scenario.start.position + Vec3::UnitZ();
    scenario.sim.light =
        generate_light(request.light, scenario.scene->world(), eye_W,
                       eye_W + scenario.start.rotation * Vec3(5, 0, 0), random.fork("light"), photos);
    scenario.tags["light"] = request.light;
  }
  return scenario;
}

Measures measure_flight(const Scenario& scenario, const Trial& trial) {
  const double reach_m = scenario.sim.airframe.reach_m();
  const Vec3& start_W = trial.track.front().X_WB.position;
  const Vec3& end_W = trial.track.back().X_WB.position;
  double least_m = 2;
  for (size_t i = 0; i < trial.track.size(); i += 5) {
    const Vec3& p_W = trial.track[i].X_WB.position;
    if (std::min((p_W - start_W).norm(), (p_W - end_W).norm()) < 0.7) continue;  // Taking off or landing.
    if (const auto hit = scenario.scene->nearest(p_W, least_m)) least_m = hit->distance_m;
  }
  return {{"take_off_to_landing_s", trial.track.back().time_s},
          {"least_clearance_m", least_m - reach_m},
          {"landing_error_m", (end_W.head<2>() - scenario.goal.target_W).norm()}};
}

}  // namespace whimbrel::stairs
