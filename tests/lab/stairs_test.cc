// The stairs skill's flying, with boxes made from ground truth.

#include <gmock/gmock.h>

#include "support/boxes.h"
#include "support/stairs_sight.h"
#include "whimbrel/core/fitted_vehicle.h"
#include "whimbrel/lab/stairs/lab.h"
#include "whimbrel/skills/stairs/scan_matcher.h"

namespace whimbrel {
namespace {

using testing::HasSubstr;

Scenario generated(const std::string& world, int flight = 0) {
  return stairs::draw_scenario({.seed = 1, .flight = flight, .world = world}, needs_of_stairs());
}

// Ten steps of 0.18 by 0.28 m between walls, from the origin up to a platform, with these things.
Scenario staircase(std::vector<Object> things = {}, const Material& tread = {}) {
  for (int step = 0; step < 10; ++step) {
    const auto x = 0.28F * static_cast<float>(step);
    things.push_back(box_object({x, -0.8, 0}, {x + 0.28F, 0.8, 0.18F * static_cast<float>(step + 1)},
                                Kind::kStairs, tread));
  }
  things.push_back(box_object({2.8, -0.8, 0}, {6, 0.8, 1.8}));
  things.push_back(box_object({6, -0.8, 0}, {6.1, 0.8, 5}));
  for (const float y : {-0.9F, 0.8F}) things.push_back(box_object({-1, y, 0}, {6, y + 0.1F, 5}));
  Scenario scenario = generated("stairs-study");
  scenario.scene = std::make_shared<Scene>(world_with(std::move(things)));
  scenario.start = {{-2, 0.2, 0}};
  scenario.goal = {.target_W = {4.5, 0},
                   .target_height_m = 1.8,
                   .speed_m_s = 1,
                   .vehicle_radius_m = scenario.goal.vehicle_radius_m};
  scenario.floor_z_m = 1.8;
  return scenario;
}

void expect_safe_stop(const Trial& trial, const std::string& reason) {
  EXPECT_EQ(trial.outcome, Outcome::kAborted);
  EXPECT_THAT(trial.cause, HasSubstr(reason));
  EXPECT_NEAR(trial.track.back().X_WB.position.z(), 0.08, 0.02);  // On the floor, not on a step.
}

TEST(Stairs, ClimbsEveryKindAndComesDown) {
  for (const char* world : {"stairs-straight", "stairs-l", "stairs-u", "stairs-outdoor", "storeys-well"}) {
    for (const int flight : {0, 1}) {
      const Trial trial = fly_stairs(generated(world, flight));
      EXPECT_EQ(trial.outcome, Outcome::kReached) << world << " " << flight << ": " << trial.cause;
    }
  }
}

TEST(Stairs, TheDefaultLawNeverPausesOnTheStudysStairsAndTheStudysLawDoes) {
  Scenario scenario = generated("stairs-study");
  const auto slowest_m_s = [](const Trial& trial) {
    double slowest = 9;
    for (const TrackPoint& point : trial.track) {
      if (std::abs(point.X_WB.position.x() - 1) < 1) slowest = std::min(slowest, point.velocity_W.norm());
    }
    return slowest;
  };
  const Trial smooth = fly_stairs(scenario);
  EXPECT_EQ(smooth.outcome, Outcome::kReached);
  EXPECT_GT(slowest_m_s(smooth), 0.3);
  EXPECT_LT(smooth.track.back().time_s, 14);
  scenario.goal.speed_m_s = 0.3;
  const Trial stepped = fly_stairs(scenario, {.law = stairs::Options::Law::kSteps});
  EXPECT_EQ(stepped.outcome, Outcome::kReached) << stepped.cause;
  EXPECT_LT(slowest_m_s(stepped), 0.1);
}

TEST(Stairs, FitsTheSlope) {
  std::vector<std::string> said;
  fly_stairs(staircase(), {}, [&](const SimVehicle&, const Observation&, const Decision& decision) {
    said.push_back(decision.status);
  });
  EXPECT_THAT(said, testing::Contains(testing::MatchesRegex("climbing stairs of 3[1-4] degrees")));
}

TEST(Stairs, LandsUnderATargetInTheAirOrWithoutAHeight) {
  Scenario scenario = staircase();
  for (const auto height_m : {std::optional(2.8), std::optional<double>()}) {
    scenario.goal.target_height_m = height_m;
    const Trial trial = fly_stairs(scenario);
    EXPECT_EQ(trial.outcome, Outcome::kReached) << trial.cause;
  }
}

TEST(Stairs, DucksUnderALowCeiling) {
  const Trial trial = fly_stairs(staircase({box_object({3, -0.8, 3.15}, {6, 0.8, 5}, Kind::kCeiling)}));
  EXPECT_EQ(trial.outcome, Outcome::kReached) << trial.cause;
}

TEST(Stairs, ClimbsBlackStepsThatOnlyTheCameraAndTheSonarSee) {
  const Trial trial = fly_stairs(staircase({}, {.colour = Colour::Constant(0.01F)}));
  EXPECT_EQ(trial.outcome, Outcome::kReached) << trial.cause;
}

TEST(Stairs, GoesBackAndSaysWhyIfTheWayIsTooNarrow) {
  const std::vector<Object> slot = {box_object({1.9, -0.8, 0}, {2, -0.2, 5}),
                                    box_object({1.9, 0.2, 0}, {2, 0.8, 5})};
  expect_safe_stop(fly_stairs(staircase(slot)), "no room to pass");
}

TEST(Stairs, ALargerVehicleKeepsOutOfAGapThatTheBebopPasses) {
  Scenario scenario =
      staircase({box_object({1.9, -0.8, 0}, {2.2, -0.42, 5}), box_object({1.9, 0.42, 0}, {2.2, 0.8, 5})});
  EXPECT_EQ(fly_stairs(scenario).outcome, Outcome::kReached);
  const Scenario iris =
      stairs::draw_scenario({.world = "stairs-study", .airframe = "iris"}, needs_of_stairs());
  scenario.sim.airframe = iris.sim.airframe;
  scenario.goal.vehicle_radius_m = iris.goal.vehicle_radius_m;
  const Trial trial = fly_stairs(scenario);
  EXPECT_EQ(trial.outcome, Outcome::kAborted);
  EXPECT_EQ(trial.cause, "no room to pass");
}

// Its battery is flat once it is over the third step.
class Tiring : public FittedVehicle {
 public:
  using FittedVehicle::FittedVehicle;

  Observation observe() override {
    Observation seen = vehicle_.observe();
    flat_ = flat_ || (seen.estimate && seen.estimate->X_WB.position.x() > 0.6);
    seen.battery_fraction = flat_ ? 0.1 : 0.9;
    return seen;
  }

 private:
  bool flat_ = false;
};

TEST(Stairs, ALowBatteryOverTheStepsEndsOnLevelGround) {
  const Scenario scenario = staircase();
  SimVehicle vehicle(scenario.scene, scenario.start, scenario.sim, scenario.random);
  vehicle.skip_frames_until(1e9);
  Tiring tiring(vehicle);
  const auto blind = [](const Frame&) { return std::vector<Detection>(); };
  const FlightResult result =
      fly(tiring, stairs::make_skill(blind, {256, 192}, scenario.goal, {.confirm = false}), scenario.goal);
  EXPECT_EQ(result.reason, "battery low");
  EXPECT_FALSE(vehicle.truth().collision());
  const double x_m = vehicle.truth().state().X_WB.position.x();
  EXPECT_TRUE(x_m < -0.22 || x_m > 2.52 + 0.22) << x_m;
}

TEST(Stairs, DoesNotTakeSilenceForFreeSpace) {
  for (const Material& silent : {Material{.glass = true}, Material{.colour = Colour::Constant(0.01F)}}) {
    expect_safe_stop(
        fly_stairs(staircase({box_object({-0.6, -0.8, 0}, {-0.55, 0.8, 5}, Kind::kWall, silent)})),
        "no stairs in sight");
  }
}

TEST(Stairs, StopsAmongLookAlikes) {
  expect_safe_stop(fly_stairs(generated("stairs-none")), "no stairs in sight");
}

TEST(Stairs, WaitsForTheCameraUnlessToldNotTo) {
  Scenario scenario = staircase();
  scenario.sim.blank_camera = true;
  expect_safe_stop(fly_stairs(scenario), "the camera does not confirm");
  EXPECT_EQ(fly_stairs(scenario, {.confirm = false}).outcome, Outcome::kReached);
}

TEST(Stairs, ALandingCountsOnlyOnTheRightFloor) {
  Scenario scenario = staircase();
  scenario.floor_z_m = 0;
  EXPECT_EQ(fly_stairs(scenario).cause, "landed at another height");
}

TEST(Stairs, ScanMatchingHoldsTheMapStillWhileTheEstimateDrifts) {
  Scenario scenario = staircase();
  scenario.sim.noise.creep_m_s = 0.025;
  SimVehicle vehicle(scenario.scene, {{4.4, 0, 2.9}}, scenario.sim, scenario.random);
  vehicle.skip_frames_until(1e9);
  stairs::Deskewer deskewer;
  stairs::ScanMatcher matcher;
  Vec3 believed_W;
  for (int step = 2; step < 400; ++step) {
    vehicle.wait_until(0.1 * step);
    const Observation seen = vehicle.observe();
    deskewer.remember(*seen.estimate);
    matcher.match(deskewer.place(*seen.scan, 0.2));
    believed_W = seen.estimate->X_WB.position;
    const Vec3 error_W = Vec3(4.4, 0, 2.9) - vehicle.truth().state().X_WB.position;
    vehicle.send(VelocityCommand{error_W, yaw_of(seen.estimate->X_WB.rotation) + 1});
  }
  const Vec3& true_W = vehicle.truth().state().X_WB.position;
  EXPECT_GT((believed_W - true_W).norm(), 0.5);
  EXPECT_LT((matcher.map_from_estimate() * believed_W - true_W).norm(), 0.2);
}

}  // namespace
}  // namespace whimbrel
