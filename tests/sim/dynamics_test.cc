#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "support/files.h"
#include "whimbrel/sim/fleet.h"
#include "whimbrel/sim/wind.h"

namespace whimbrel {
namespace {

using testing::HasSubstr;
using Speeds = std::vector<double>;

Airframe in_vacuum(const std::string& name) {
  Airframe airframe = load_airframe(name);
  airframe.rotor_drag_kg_per_rad = airframe.side_drag_area_m2 = airframe.top_drag_area_m2 = 0;
  return airframe;
}

BodyState after(Fleet& fleet, double duration_s, double step_s = 0.005) {
  for (long i = std::lround(duration_s / step_s); i > 0; --i) fleet.step(step_s);
  return fleet.state(fleet.size() - 1);
}

BodyState tumble(int vehicles, double step_s) {
  Airframe airframe = load_airframe("crazyflie");
  airframe.inertia_kg_m2.y() *= 1.3;
  Fleet fleet(airframe, vehicles);
  const int last = vehicles - 1;
  fleet.place(last, {{}, Vec3(3, -1, 2), Vec3(6, -4, 5)});
  fleet.set_wind(last, {1, 4, 0});
  fleet.spin_rotors(last, Speeds{0.6, 0.6, 0.6, 0.6});
  fleet.command_rotors(last, Speeds{0.8, 0.79, 0.5, 0.51});
  return after(fleet, 0.4, step_s);
}

TEST(Dynamics, FallsFreely) {
  Fleet fleet(in_vacuum("iris"), 1);
  const BodyState state = after(fleet, 2);
  EXPECT_NEAR(state.X_WB.position.z(), -0.5 * kGravity * 4, 1e-3);
  EXPECT_NEAR(state.velocity_W.z(), -kGravity * 2, 1e-3);
}

TEST(Dynamics, HoversWhenThrustEqualsWeight) {
  Fleet fleet(load_airframe("x500"), 1);
  fleet.spin_rotors(0, Speeds(4, std::sqrt(2.064 * kGravity / 4 / 8.54858e-6) / 1000));
  EXPECT_LT(after(fleet, 3).X_WB.position.norm(), 1e-3);
}

TEST(Dynamics, ReachesTerminalVelocity) {
  Fleet fleet(load_airframe("iris"), 1);
  EXPECT_NEAR(after(fleet, 15).velocity_W.z(), -std::sqrt(2 * 1.545 * kGravity / (1.2 * 1.1 * 0.068)), 1e-2);
}

TEST(Dynamics, WindPushesThroughRotorAndBodyDrag) {
  Fleet fleet(load_airframe("iris"), 1);
  fleet.spin_rotors(0, Speeds(4, 800.0 / 1100));
  fleet.set_wind(0, {0, 10, 0});
  const double force_n = 4 * 1.75e-4 * 800 * 10 + 0.5 * 1.2 * 1.1 * 0.068 * 100;
  EXPECT_NEAR(after(fleet, 1e-4, 1e-4).velocity_W.y() / 1e-4, force_n / 1.545, 1e-2);
}

TEST(Dynamics, MotorsLagLongerOnTheWayDown) {
  Fleet fleet(load_airframe("iris"), 1);
  fleet.spin_rotors(0, Speeds{0, 1, 0, 0});
  fleet.command_rotors(0, Speeds{1, 0, 0, 0});
  after(fleet, 0.025);
  EXPECT_NEAR(fleet.rotor_speed(0, 0), 1 - std::exp(-2), 1e-4);
  EXPECT_NEAR(fleet.rotor_speed(0, 1), std::exp(-1), 1e-4);
}

TEST(Dynamics, BodyAndRotorsTogetherKeepTheirAngularMomentum) {
  Airframe airframe = in_vacuum("x500");
  airframe.inertia_kg_m2 = {0.02, 0.03, 0.04};
  airframe.thrust_n_per_rad2_s2 = 1e-15;
  Fleet fleet(airframe, 1);
  const auto momentum_W = [&] {
    const BodyState state = fleet.state(0);
    Vec3 momentum_B = airframe.inertia_kg_m2.cwiseProduct(state.angular_velocity_B);
    for (int i = 0; i < 4; ++i)
      momentum_B.z() += airframe.rotors[i].spin * 2.7e-5 * 1000 * fleet.rotor_speed(0, i);
    return Vec3(state.X_WB.rotation * momentum_B);
  };
  fleet.place(0, {.angular_velocity_B = Vec3(1, 4, -2)});
  const Vec3 before = momentum_W();
  fleet.command_rotors(0, Speeds{1, 0.9, 0.1, 0});
  after(fleet, 3);
  EXPECT_LT((momentum_W() - before).norm(), 1e-3 * before.norm());
}

TEST(Dynamics, IntegratorIsOfFourthOrder) {
  const Vec3 exact = tumble(1, 0.002).velocity_W;
  const double order =
      std::log2((tumble(1, 0.05).velocity_W - exact).norm() / (tumble(1, 0.025).velocity_W - exact).norm());
  EXPECT_NEAR(order, 4, 0.5);
}

TEST(Dynamics, FasterClockwiseRotorsYawLeftWithoutRoll) {
  for (const char* name : {"iris", "x500", "crazyflie", "bebop"}) {
    const Airframe airframe = load_airframe(name);
    const Eigen::Vector4d thrusts_n =
        airframe.mixer() * Eigen::Vector4d(airframe.mass_kg * kGravity, 0, 0, airframe.inertia_kg_m2.z());
    Speeds speeds;
    for (const double thrust_n : thrusts_n)
      speeds.push_back(std::sqrt(thrust_n / airframe.thrust_n_per_rad2_s2) / airframe.top_speed_rad_s);
    EXPECT_GT(speeds[2], speeds[0]);
    Fleet fleet(airframe, 1);
    fleet.spin_rotors(0, speeds);
    const BodyState state = after(fleet, 1);
    EXPECT_NEAR(yaw_of(state.X_WB.rotation), 0.5, 1e-3) << name;
    EXPECT_LT(tilt_of(state.X_WB.rotation), 1e-3) << name;
  }
}

TEST(Dynamics, EveryLaneAndInstructionSetAgrees) {
  const BodyState alone = tumble(1, 0.005);
  EXPECT_EQ(tumble(1003, 0.005).X_WB.position, alone.X_WB.position);
  for (int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
    hwy::SetSupportedTargetsForTest(left);
    EXPECT_LT((tumble(13, 0.005).X_WB.position - alone.X_WB.position).norm(), 1e-4);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Dynamics, AHexacopterRightsItselfFromUpsideDown) {
  Airframe airframe = load_airframe("x500");
  airframe.rotors.clear();
  for (int i = 0; i < 6; ++i)
    airframe.rotors.push_back({0.3 * Vec2(std::cos(i * kPi / 3), std::sin(i * kPi / 3)), i % 2 * 2 - 1});
  Fleet fleet(airframe, 1);
  const Quat target = from_roll_pitch_yaw(0.2, -0.1, 2);
  fleet.place(0, {{Vec3::Zero(), Quat(0, 1, 0, 0)}});
  fleet.aim(0, {target, 1});
  for (int i = 0; i < 800; ++i) {
    fleet.control_attitude(0.005);
    fleet.step(0.005);
  }
  EXPECT_LT(fleet.state(0).X_WB.rotation.angularDistance(target), 0.01);
}

TEST(Airframe, RefusesWhatCouldNotFly) {
  const TemporaryFolder folder;
  const auto error = [&](const std::string& text) {
    return input_error_of([&] { load_airframe(folder.write("v.yaml", "extends: x500\n" + text)); });
  };
  const auto rotors = [](const char* spins, double forward_m = 0) {
    std::string text = "rotors:\n";
    for (int i = 0; i < 4; ++i) {
      text += fmt::format("  - {{position_m: [{}, {}], spin: {}}}\n", forward_m + (i < 2 ? 0.2 : -0.2),
                          i % 2 == 0 ? 0.2 : -0.2, spins[i] == '+' ? "ccw" : "cw");
    }
    return text;
  };
  EXPECT_THAT(error(rotors("+--+")), HasSubstr("no InputError"));
  EXPECT_THAT(error(rotors("++--")), HasSubstr("cannot be controlled"));
  EXPECT_THAT(error(rotors("++++")), HasSubstr("cannot be controlled"));
  EXPECT_THAT(error(rotors("+--+", 0.3)), HasSubstr("cannot be controlled"));
  EXPECT_THAT(error("mass_kg: 5"), HasSubstr("v.yaml:2"));
  EXPECT_THAT(error("mas_kg: 2"), HasSubstr("mass_kg"));
}

TEST(Airframe, SurvivesARoundTrip) {
  const TemporaryFolder folder;
  const std::string text = to_yaml(load_airframe("iris"));
  EXPECT_EQ(to_yaml(load_airframe(folder.write("v.yaml", text))), text);
}

TEST(Wind, GustsAreHorizontalPeakAtTheLimitAndLeaveHalfTheTimeCalm) {
  Wind wind(wind_with_peak(10), Random(1, "test"));
  constexpr int kSteps = 50'000;
  Eigen::ArrayXd speeds(kSteps);
  for (double& speed : speeds) {
    wind.advance(0.1, 5, Vec3::Zero());
    ASSERT_EQ(wind.velocity_W().z(), 0);
    speed = wind.velocity_W().norm();
  }
  EXPECT_NEAR(speeds.maxCoeff(), 9.8, 0.2);
  EXPECT_NEAR(static_cast<double>((speeds == 0).count()) / kSteps, 0.5, 0.03);
  EXPECT_NEAR(speeds.mean(), 10.0 / 8, 0.12);  // Half the time, at half of a peak that averages half.
}

TEST(Wind, DrydenHasTheStandardsStrength) {
  Wind wind({.steady_W = Vec3(10, 0, 0), .turbulence_m_s = 10}, Random(1, "test"));
  constexpr int kSteps = 40'000;
  Vec3 variance = Vec3::Zero();
  for (int i = 0; i < kSteps; ++i) {
    wind.advance(0.02, 10 * 0.3048, Vec3(-20, 0, 0));
    variance += (wind.velocity_W() - Vec3(10, 0, 0)).cwiseAbs2() / kSteps;
  }
  const double horizontal = std::pow(0.177 + 0.00823, -0.4);
  EXPECT_NEAR(std::sqrt(variance.x()), horizontal, 0.15);
  EXPECT_NEAR(std::sqrt(variance.y()), horizontal, 0.15);
  EXPECT_NEAR(std::sqrt(variance.z()), 1, 0.06);
}

}  // namespace
}  // namespace whimbrel
