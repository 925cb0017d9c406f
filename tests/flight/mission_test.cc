#include "whimbrel/flight/mission.h"

#include "flight/fixture.h"
#include "support/files.h"
#include "whimbrel/flight/mission_file.h"

namespace whimbrel {
namespace {

using testing::HasSubstr;

// Flies straight at its target as fast as it is let, and notes what it was shown.
class Dash : public Skill {
 public:
  Dash(Vec2 target_W, const Needs& needs) : target_W_(std::move(target_W)), needs_(needs) {}

  Needs needs() const override { return needs_; }

  Decision decide(const Observation& observation) override {
    seen.push_back(*observation.estimate);
    const Vec2 left_W = target_W_ - observation.estimate->X_WB.position.head<2>();
    if (left_W.norm() < 0.5) return {.state = Decision::State::kArrived};
    const Vec2 velocity_W = 3 * left_W + Vec2(0, swerve_m_s);
    return {.command = VelocityCommand{{velocity_W.x(), velocity_W.y(), 0}}};
  }

  std::vector<Estimate> seen;
  double swerve_m_s = 0;

 private:
  Vec2 target_W_;
  Needs needs_;
};

// East by camera at 10 Hz, then north by lidar at 4 Hz.
class TwoLegs : public testing::Test {
 protected:
  TwoLegs() {
    vehicle.has_lidar = true;
    options.on_leg = [this](size_t index) { leg = index; };
    options.flight.on_tick = [this](const Tick& tick) {
      const auto* velocity = tick.sent ? std::get_if<VelocityCommand>(&*tick.sent) : nullptr;
      if (velocity == nullptr) return;
      if (velocity->yaw_rad) vehicle.state.X_WB.rotation = from_roll_pitch_yaw(0, 0, *velocity->yaw_rad);
      fastest_m_s.at(tick.leg - 1) = std::max(fastest_m_s.at(tick.leg - 1), velocity->velocity_W.norm());
      if (states.empty() || states.back() != tick.state) states.push_back(tick.state);
    };
  }

  MissionResult go() { return fly_mission(vehicle, legs, options); }

  void expect_refusal(const std::string& message) {
    EXPECT_THAT(input_error_of([&] { go(); }), HasSubstr(message));
    EXPECT_FALSE(vehicle.launched);
  }

  FakeVehicle vehicle;
  std::shared_ptr<Dash> east =
      std::make_shared<Dash>(Vec2(20, 0), Needs{.camera = Pinhole{8, 8}, .launch_height_m = 5});
  std::shared_ptr<Dash> north =
      std::make_shared<Dash>(Vec2(20, 10), Needs{.decisions_per_s = 4, .lidar = true, .indoors = true});
  std::vector<Leg> legs = {
      {"east", "first", east, {.target_W = {20, 0}, .speed_m_s = 4}},
      {"north", "second", north, {.target_W = {20, 10}, .speed_m_s = 1}, {.speed_m_s = 1.5}}};
  MissionOptions options;
  size_t leg = 0;
  std::array<double, 2> fastest_m_s{};
  std::vector<std::string> states;
};

TEST_F(TwoLegs, EachKeepsItsOwnSpeedAndRateAndBeginsAtRest) {
  legs[1].start_z_m = 2;
  const MissionResult result = go();
  EXPECT_EQ(result.outcome(), "reached");
  EXPECT_THAT(states,
              testing::ElementsAre("flying", "arrived", "handing over", "flying", "stopping: arrived"));
  EXPECT_NEAR(fastest_m_s[0], 5, 1e-6);
  EXPECT_NEAR(fastest_m_s[1], 1.5, 1e-6);
  EXPECT_NEAR(east->seen[2].time_s - east->seen[1].time_s, 0.1, 0.002);
  EXPECT_NEAR(north->seen[2].time_s - north->seen[1].time_s, 0.25, 0.002);
  const Estimate& first = north->seen.front();
  EXPECT_LT(first.velocity_W.norm(), 0.3);
  EXPECT_NEAR(first.X_WB.position.z(), 2, 0.15);
  EXPECT_NEAR(yaw_of(first.X_WB.rotation), kPi / 2, 0.1);
  EXPECT_GT(vehicle.landing_s, result.legs[1].end_s());
  for (size_t i = 1; i < vehicle.sent.size(); ++i)
    ASSERT_LT(vehicle.sent[i].time_s - vehicle.sent[i - 1].time_s, 0.045);
}

TEST_F(TwoLegs, TheWholeMissionsLimitsNarrowALegsButNeverWidenThem) {
  options.flight.limits.speed_m_s = 4.5;
  go();
  EXPECT_NEAR(fastest_m_s[0], 4.5, 1e-6);
  EXPECT_NEAR(fastest_m_s[1], 1.5, 1e-6);
}

TEST_F(TwoLegs, TheMissionsFenceStaysRoundItsStart) {
  options.flight.limits.distance_m = 25;
  north->swerve_m_s = 60;
  EXPECT_THAT(go().reason(), HasSubstr("north: at the fence"));
  EXPECT_LT(vehicle.state.X_WB.position.head<2>().norm(), 25);
}

TEST_F(TwoLegs, TheMissionsTimeRunsOnThroughItsLegs) {
  options.flight.limits.duration_s = 20;
  north->swerve_m_s = -6;
  const MissionResult result = go();
  EXPECT_EQ(result.outcome(), "timeout");
  EXPECT_NEAR(result.duration_s(), 20, 0.1);
}

TEST_F(TwoLegs, ASensorCountsOnlyInALegThatNeedsIt) {
  vehicle.tamper = [&](Observation& seen) {
    if (vehicle.launched) leg == 0 ? seen.scan.reset() : seen.frame.reset();
  };
  EXPECT_EQ(go().outcome(), "reached");
}

TEST_F(TwoLegs, ASensorThatHasFailedEndsItsLegBeforeTheSkillFlies) {
  vehicle.tamper = [&](Observation& seen) {
    if (vehicle.launched) seen.scan.reset();
  };
  EXPECT_EQ(go().reason(), "north: no lidar scan");
  EXPECT_TRUE(north->seen.empty());
  EXPECT_TRUE(vehicle.landing);
}

TEST_F(TwoLegs, AFailedLegEndsTheMission) {
  legs[0].limits.duration_s = 6;
  east->swerve_m_s = 6;
  const MissionResult result = go();
  EXPECT_EQ(result.reason(), "east: out of time");
  EXPECT_EQ(result.legs[1].outcome, "not flown");
  EXPECT_TRUE(vehicle.landing);
}

TEST_F(TwoLegs, ThePilotCanTakeOverInAHandOver) {
  vehicle.tamper = [&](Observation& seen) { seen.control = leg == 1 ? Control::kPilot : Control::kOurs; };
  const MissionResult result = go();
  EXPECT_THAT(result.reason(), HasSubstr("pilot"));
  EXPECT_LT(vehicle.sent.back().time_s, *result.legs[1].begin_s);
  EXPECT_FALSE(vehicle.landing);
}

TEST_F(TwoLegs, AViewThatCannotBeChangedInFlightLandsIt) {
  options.equip = [&](const Needs& needs) {
    if (vehicle.launched && needs.lidar) throw JobError("it broke");
  };
  EXPECT_EQ(go().reason(), "north: it broke");
  EXPECT_LT(vehicle.speed_at_landing_m_s, 0.6);
  EXPECT_TRUE(vehicle.landing);
}

TEST_F(TwoLegs, AHandOverDoesNotDescendOntoWhatIsBelow) {
  legs[1].start_z_m = 1;
  vehicle.tamper = [](Observation& seen) {
    seen.range_down = {seen.time_s, seen.estimate->X_WB.position.z() - 3, 40, seen.estimate->X_WB};
  };
  options.flight.land_at_end = false;
  EXPECT_EQ(go().reason(), "north: a surface lies above start_z_m");
  EXPECT_GT(vehicle.state.X_WB.position.z(), 3.5);
}

TEST_F(TwoLegs, TheLastLegIsCheckedBeforeTheFirstIsFlown) {
  legs[1].goal.speed_m_s = 2;
  expect_refusal(
      "second: the speed is 2.0 m/s, but the limit allows 1.5 m/s; change it, or raise max_speed_m_s in this "
      "leg's");
  legs[1].goal.speed_m_s = 1;
  options.flight.limits = {.distance_m = 22};
  expect_refusal("second: the distance from the mission's start");
  options.flight.limits = {.duration_s = 12};
  expect_refusal("second: the least time to the target is 10.0 s, but the limit allows 7.0 s");
  options.flight.limits = {.ceiling_m = 10};
  legs[1].start_z_m = 12;
  expect_refusal("--ceiling");
  options.flight.limits = {};
  vehicle.has_lidar = false;
  EXPECT_THAT([&] { go(); },
              testing::ThrowsMessage<JobError>(HasSubstr("second: not arming: no lidar scan")));
  EXPECT_FALSE(vehicle.launched);
}

TEST(Mission, OneLevelCameraCoversEveryLegsView) {
  Mission mission;
  mission.legs = {{.needs = {.decisions_per_s = 50}},
                  {.needs = {.camera = Pinhole{96, 64, radians(100)}}},
                  {.needs = {.camera = Pinhole{256, 192}, .lidar = true, .camera_pitch_rad = radians(20)}}};
  const Needs all = mission.needs();
  EXPECT_TRUE(all.lidar);
  EXPECT_EQ(all.decisions_per_s, 10);
  EXPECT_NEAR(all.camera->focal_px(), 128, 1e-6);
  const Vec2 corner =
      all.camera->project(from_roll_pitch_yaw(0, radians(20), 0) * Pinhole{256, 192}.unproject(256, 192));
  EXPECT_NEAR(corner.x(), all.camera->width - 0.5, 0.5);
  EXPECT_NEAR(corner.y(), all.camera->height - 0.5, 0.5);
}

}  // namespace
}  // namespace whimbrel
