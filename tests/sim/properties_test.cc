#include "support/property.h"
#include "whimbrel/sim/fleet.h"

namespace whimbrel {
namespace {

constexpr double kStep_s = 0.005;

const Airframe& any_airframe() {
  static const std::array kShipped = {load_airframe("iris"), load_airframe("x500"),
                                      load_airframe("crazyflie")};
  return kShipped.at(any_integer(0, 2));
}

BodyState any_state() { return {{any_vector(10), any_rotation()}, any_vector(20), any_vector(10)}; }

std::array<double, 4> any_speeds() {
  return {any_number(0, 1), any_number(0, 1), any_number(0, 1), any_number(0, 1)};
}

RC_GTEST_PROP(AnyFall, NeverGainsEnergy, ()) {
  const Airframe& airframe = any_airframe();
  Fleet fleet(airframe, 1);
  fleet.place(0, any_state());
  const auto energy_j_per_kg = [&] {
    const auto [X_WB, v_W, w_B] = fleet.state(0);
    return kGravity * X_WB.position.z() + v_W.squaredNorm() / 2 +
           w_B.cwiseAbs2().dot(airframe.inertia_kg_m2) / (2 * airframe.mass_kg);
  };
  for (int step = 0; step < 50; ++step) {
    const double before = energy_j_per_kg();
    fleet.step(kStep_s);
    RC_ASSERT(energy_j_per_kg() <= before + 1e-3);
  }
}

// Physics is the same for one who faces another way, and drifts with the air.
RC_GTEST_PROP(AnyFlight, IsTheSameInATurnedAndMovingFrame, ()) {
  const Quat q_MW = from_roll_pitch_yaw(0, 0, any_number(-kPi, kPi));
  const Vec3 drift_M = any_vector(10);
  const Vec3 wind_W = any_vector(10);
  const BodyState start = any_state();
  const int other = any_integer(1, 40);
  Fleet fleet(any_airframe(), other + 1);
  fleet.place(0, start);
  fleet.set_wind(0, wind_W);
  fleet.place(other, {Pose{.rotation = q_MW} * start.X_WB, q_MW * start.velocity_W + drift_M,
                      start.angular_velocity_B});
  fleet.set_wind(other, q_MW * wind_W + drift_M);
  const std::array<double, 4> speeds = any_speeds();
  for (const int vehicle : {0, other}) fleet.command_rotors(vehicle, speeds);
  for (int step = 0; step < 40; ++step) fleet.step(kStep_s);
  const Pose X_WB = fleet.state(0).X_WB;
  const Pose X_MB = fleet.state(other).X_WB;
  RC_ASSERT((q_MW * X_WB.position + 40 * kStep_s * drift_M - X_MB.position).norm() < 1e-3);
  RC_ASSERT((q_MW * X_WB.rotation).angularDistance(X_MB.rotation) < 1e-3);
}

RC_GTEST_PROP(AnyTumble, IsRightedByTheAttitudeController, ()) {
  Fleet fleet(any_airframe(), 1);
  fleet.place(0, any_state());
  fleet.spin_rotors(0, any_speeds());
  fleet.aim(0, {});
  for (int step = 0; step < 600; ++step) {
    fleet.control_attitude(kStep_s);
    fleet.step(kStep_s);
  }
  const Quat q_WB = fleet.state(0).X_WB.rotation;
  RC_ASSERT(std::abs(q_WB.norm() - 1) < 1e-4 && tilt_of(q_WB) < radians(3));
}

}  // namespace
}  // namespace whimbrel
