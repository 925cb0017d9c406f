#include "whimbrel/lab/takeoff/lab.h"

#include "whimbrel/core/error.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/world/shapes.h"

namespace whimbrel {
namespace takeoff {
namespace {

std::shared_ptr<const Scene> open_field() {
  static const auto kField = [] {
    constexpr float kEdgeM = 2000;
    Mesh ground;
    add_card(ground, {-kEdgeM, -kEdgeM, 0}, {2 * kEdgeM, 0, 0}, {0, 2 * kEdgeM, 0});
    return std::make_shared<const Scene>(
        World{"field", {{"ground", Kind::kGround, std::make_shared<Shape>(Shape{ground})}}});
  }();
  return kField;
}

// The ground nearest the origin with open sky above it.
Vec3 clearing_in(const Scene& scene) {
  constexpr double kGoldenAngleRad = 2.4;
  for (int i = 0; i < 5000; ++i) {
    const auto top =
        scene.top_at(std::sqrt(i) * Vec2(std::cos(i * kGoldenAngleRad), std::sin(i * kGoldenAngleRad)));
    if (!top || top->normal_W.z() < 0.98) continue;
    const Object& object = scene.world().objects[top->object];
    if (object.kind != Kind::kGround || object.name.starts_with("sea")) continue;
    const Vec3 low_W = top->point_W + Vec3(0, 0, 1.1);
    if (!scene.sweep(low_W, low_W + Vec3(0, 0, kGoalHeightM), 1)) return top->point_W;
  }
  throw InputError("found no open ground in the world '{}'; give --start", scene.world().name);
}

class TakeoffLab : public Lab {
 public:
  Scenario scenario(const ScenarioRequest& request, const Needs& /*needs*/) const override {
    Random random = evaluation_stream(request.seed, request.flight).fork("takeoff");
    Scenario scenario{.scene = request.world.empty() ? open_field() : open_scene(request.world, random),
                      .sim = {.airframe = airframe_of(request), .noise = precise_sensors()},
                      .random = random.fork("vehicle"),
                      .arrival_radius_m = kGoalRadiusM,
                      .hold_s = kHoldS};
    scenario.sim.wind = wind_with_peak(request.wind_m_s.value_or(usual_gust_m_s(scenario.sim.airframe)));
    const Vec3 start_W = request.start.empty() ? clearing_in(*scenario.scene) : Vec3(request.start.data());
    scenario.start = {start_W, from_roll_pitch_yaw(0, 0, random.uniform(-kPi, kPi))};

    const auto below = scenario.scene->cast(start_W + Vec3(0, 0, 0.15), -Vec3::UnitZ(), 1e6);
    const auto ground = below ? below : scenario.scene->top_at(start_W.head<2>());
    Vec3 goal_W(start_W.x(), start_W.y(), (ground ? ground->point_W : start_W).z() + kGoalHeightM);
    std::ranges::copy(request.target, goal_W.data());
    scenario.goal = {goal_W.head<2>(), goal_W.z(), request.speed_m_s.value_or(3)};
    scenario.timeout_s = 20 + 1.5 * (goal_W - start_W).norm() / std::min(scenario.goal.speed_m_s, 1.0);
    return scenario;
  }

  bool learns_from_data() const override { return false; }
  Summary collect(const Job& /*job*/) const override {
    throw InputError(
        "takeoff learns by flying and needs no data set; use `learn takeoff` or `train takeoff`");
  }

  Summary train(const Job& job) const override { return takeoff::train(job); }
  Summary evaluate(const Job& job) const override { return takeoff::evaluate(job); }
  Summary reproduce(const Job& job) const override { return takeoff::reproduce(job); }
};

}  // namespace

Airframe airframe_of(const ScenarioRequest& request) {
  if (!request.airframe.empty()) return load_airframe(request.airframe);
  static const Airframe kIris = load_airframe("iris");
  return kIris;
}

}  // namespace takeoff

const Lab& takeoff_lab() {
  static const takeoff::TakeoffLab kLab;
  return kLab;
}

}  // namespace whimbrel
