#include "whimbrel/core/error.h"
#include "whimbrel/core/random.h"
#include "whimbrel/core/thread_time.h"
#include "whimbrel/sim/fleet.h"

namespace whimbrel {
namespace {

constexpr int kVehicles = 1024;
constexpr int kStepsPerFlight = 200;
constexpr double kStepS = 0.005;

Fleet fleet_in_flight() {
  const Airframe iris = load_airframe("iris");
  Fleet fleet(iris, kVehicles);
  Random random(0, "physics benchmark");
  const auto vector = [&](double size) {
    return Vec3(Vec3::NullaryExpr([&] { return random.normal(0, size); }));
  };
  std::vector<double> speeds(iris.rotors.size());
  for (int i = 0; i < kVehicles; ++i) {
    const Vec3 angles = vector(0.3);
    fleet.place(
        i,
        {{Vec3(0, 0, 100), from_roll_pitch_yaw(angles.x(), angles.y(), angles.z())}, vector(3), vector(1)});
    fleet.set_floor(i, Floor(Vec3::UnitZ(), 0));
    fleet.set_wind(i, vector(4));
    for (double& speed : speeds) speed = iris.hover_speed();
    fleet.spin_rotors(i, speeds);
    for (double& speed : speeds) speed *= random.uniform(0.97, 1.1);
    fleet.command_rotors(i, speeds);
  }
  return fleet;
}

}  // namespace

double measure_physics_steps_per_s(double duration_s) {
  const Fleet start = fleet_in_flight();
  Fleet fleet = start;
  const double start_s = thread_time_s();
  double steps = 0;
  do {
    fleet = start;
    for (int step = 0; step < kStepsPerFlight; ++step) fleet.step(kStepS);
    steps += kVehicles * kStepsPerFlight;
  } while (thread_time_s() - start_s < duration_s);
  const double elapsed_s = thread_time_s() - start_s;
  for (int i = 0; i < kVehicles; ++i) {
    if (fleet.on_floor(i) || !(fleet.state(i).velocity_W.norm() > 0)) {
      throw JobError("a vehicle of the physics benchmark was not in flight");
    }
  }
  return steps / elapsed_s;
}

}  // namespace whimbrel
