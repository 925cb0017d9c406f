#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/lab/altitude/lab.h"
#include "whimbrel/lab/mission/lab.h"
#include "whimbrel/lab/takeoff/task.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/world/generate/journey.h"

namespace whimbrel::mission {
namespace {

constexpr double kLidarSkillFramesPerS = 5;

// The trail skill does not fly by night.
constexpr std::array kJourneyLights = {"day", "day", "day", "overcast", "dusk", "fog"};

std::string either(const std::string& first, const std::string& second) {
  return first.empty() ? second : first;
}

Vec3 find_start(const Mission& mission, const ScenarioRequest& request, const Setting& setting) {
  Places places = mission.places;
  places.insert(setting.places.begin(), setting.places.end());
  std::vector<double> start = request.start;
  if (start.empty()) start = mission.start ? find_place(mission.start, places) : std::vector<double>{0, 0};
  if (start.size() == 2) {
    const std::optional<Hit> top = setting.scenario.scene->top_at(Vec2(start.data()));
    start.push_back(top ? top->point_W.z() : 0);
  }
  const Scenario& scenario = setting.scenario;
  return Body(scenario.scene, {Vec3(start.data())}, scenario.sim.airframe, {}, scenario.random)
      .state()
      .X_WB.position;
}

// Towards the first target that is not straight above.
double first_yaw_rad(const std::vector<Leg>& legs, const Vec3& start_W) {
  for (const Leg& leg : legs) {
    const Vec2 line_W = leg.face_W.value_or(leg.goal.target_W) - start_W.head<2>();
    if (line_W.norm() > 0.5) return yaw_towards(line_W);
  }
  return 0;
}

}  // namespace

// Each skill gets the sensors that it is evaluated with alone.
SimOptions vehicle_for(const Scenario& scenario, const Needs& needs) {
  SimOptions sim = scenario.sim;
  sim.camera = altitude::vehicle_for(needs, scenario.random).camera;
  sim.X_BC.rotation = from_roll_pitch_yaw(0, needs.camera_pitch_rad, 0);
  sim.frames_per_s = needs.lidar ? kLidarSkillFramesPerS : needs.decisions_per_s;
  sim.lidar = needs.lidar;
  if (needs.launch_height_m == 0) sim.noise = takeoff::precise_sensors();
  if (needs.lidar) sim.noise = SensorNoise::indoors();
  return sim;
}

Setting draw_setting(const Mission& mission, const ScenarioRequest& request) {
  const std::string& name = either(request.world, mission.simulator.world);
  if (name.empty()) {
    throw InputError(
        "{} names no world to simulate; give --world, or add 'simulator: {{world: NAME or FILE.sdf}}'",
        mission.file.string());
  }
  if (request.world.empty() && !is_generated(name) && !fs::exists(name)) {
    throw InputError(
        "{}: simulator.world: '{}' is neither an SDF file nor a kind of world, such as town or journey",
        mission.file.string(), name);
  }
  Random random = evaluation_stream(request.seed, request.flight);
  const Photos& photos = photos_in(request.textures);
  JourneyWorld made = name == kJourney ? generate_journey(random.fork("world"), photos)
                                       : JourneyWorld{open_world(name, random, photos)};

  const Needs needs = mission.needs();
  Setting setting{{.scene = std::make_shared<Scene>(std::move(made.world)), .random = random.fork("vehicle")},
                  made.places};
  Scenario& scenario = setting.scenario;
  scenario.sim = altitude::vehicle_for(needs, scenario.random);
  scenario.sim.airframe = load_airframe(
      either(either(request.airframe, mission.simulator.airframe), needs.indoors ? "bebop" : "iris"));
  scenario.sim.wind = wind_with_peak(request.wind_m_s.value_or(mission.simulator.wind_m_s.value_or(0)));
  scenario.sim.range_forward = std::ranges::count(mission.legs, "trail", &PlannedLeg::skill) > 0;
  scenario.sim.blank_camera = request.blank_camera;
  scenario.sim.depth_camera = request.depth_camera;

  const Vec3 start_W = find_start(mission, request, setting);
  setting.places["start"] = {start_W.x(), start_W.y(), start_W.z()};
  const std::vector<Leg> legs = mission.prepare(setting.places, scenario.sim.airframe.reach_m());
  scenario.start = {start_W, from_roll_pitch_yaw(0, 0, first_yaw_rad(legs, start_W))};
  scenario.goal = legs.back().goal;

  std::string light = either(request.light, mission.simulator.light);
  if (light.empty() && name == kJourney) light = random.pick(kJourneyLights);
  if (!light.empty()) {
    const Vec3 eye_W = start_W + Vec3::UnitZ();
    scenario.sim.light =
        generate_light(light, scenario.scene->world(), eye_W,
                       eye_W + scenario.start.rotation * Vec3(30, 0, 0), random.fork("light"), photos);
    std::ranges::copy(made.building_lamps, std::back_inserter(scenario.sim.light->lamps));
  }
  scenario.tags = {{"light", either(light, "own")}};
  if (name == kJourney) scenario.tags["stairs"] = made.tags["place"] + " " + made.tags["shape"];
  return setting;
}

}  // namespace whimbrel::mission
