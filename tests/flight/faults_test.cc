// One test for each row of the fault table in docs/safety.md.

#include <thread>

#include "flight/fixture.h"
#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

using testing::HasSubstr;
using Fault = Flight;

constexpr double kOneTick_s = 0.04;

TEST_F(Fault, CameraStops) {
  std::optional<Frame> last;
  from_fault_on([&](Observation& seen) { seen.frame = last = last ? last : seen.frame; });
  expect_stop_then_landing("camera stale", 0.3);
}

TEST_F(Fault, CameraLags) {
  from_fault_on([](Observation& seen) { seen.frame->time_s -= 0.8; });
  expect_stop_then_landing("camera stale", kOneTick_s);
}

TEST_F(Fault, CameraFreezes) {
  cv::Mat last;
  from_fault_on(
      [&](Observation& seen) { seen.frame->rgb = (last = last.empty() ? seen.frame->rgb : last).clone(); });
  expect_stop_then_landing("camera frozen", 0.3);
}

TEST_F(Fault, CameraGoesBlack) {
  fly_in_real_time();
  from_fault_on([](Observation& seen) { seen.frame->rgb /= 100; });
  expect_stop_then_landing("camera all black or white", kOneTick_s);
}

TEST_F(Fault, LidarStops) {
  skill->indoors = vehicle.has_lidar = true;
  from_fault_on([](Observation& seen) { seen.scan->time_s = kFault_s; });
  expect_stop_then_landing("lidar stale", 0.45, 6.5);
}

TEST_F(Fault, LidarGoesBlind) {
  skill->indoors = vehicle.has_lidar = true;
  from_fault_on([](Observation& seen) {
    for (Scan::Beam& beam : seen.scan->beams) beam.distance_m = std::numeric_limits<float>::infinity();
  });
  expect_stop_then_landing("lidar blind", kOneTick_s);
}

TEST_F(Fault, LidarIsMissing) {
  skill->indoors = true;
  EXPECT_THAT([&] { go(); }, testing::ThrowsMessage<JobError>(HasSubstr("check the lidar")));
  EXPECT_FALSE(vehicle.launched);
}

TEST_F(Fault, PoseStops) {
  from_fault_on([](Observation& seen) { seen.estimate->time_s = kFault_s; });
  expect_stop_then_landing("pose stale", 0.45, 6.5);
}

TEST_F(Fault, PoseIsNan) {
  from_fault_on([](Observation& seen) { seen.estimate->velocity_W.y() = kNan; });
  expect_stop_then_landing("pose not a number", kOneTick_s);
}

TEST_F(Fault, CommandIsNan) {
  skill->tamper = [](const Observation& seen, Decision& decision) {
    if (seen.time_s > kFault_s - 0.01) std::get<VelocityCommand>(decision.command).yaw_rad = kNan;
  };
  expect_stop_then_landing("invalid command", kOneTick_s);
  for (const auto& sent : vehicle.sent) EXPECT_FALSE(std::get<VelocityCommand>(sent.command).yaw_rad);
}

TEST_F(Fault, SkillThrows) {
  skill->tamper = [](const Observation& seen, Decision&) {
    if (seen.time_s > kFault_s - 0.01) throw std::runtime_error("bad tensor");
  };
  expect_stop_then_landing("the skill failed: bad tensor", kOneTick_s, 1);
}

class Inference : public Flight {
 protected:
  void stall_from_fault_on(double each_s) {
    fly_in_real_time();
    skill->tamper = [this, each_s](const Observation& seen, Decision&) {
      if (seen.time_s < kFault_s - 0.01) return;
      while (vehicle.time_s < seen.time_s + each_s && !vehicle.landing) std::this_thread::yield();
    };
  }
};

TEST_F(Inference, Hangs) {
  stall_from_fault_on(1e9);
  expect_stop_then_landing("decision overdue", 0.2);
}

TEST_F(Inference, IsSlow) {
  stall_from_fault_on(0.4);
  expect_stop_then_landing("decision overdue", 0.2);
}

TEST_F(Fault, BatteryRunsLow) {
  from_fault_on([](Observation& seen) { seen.battery_fraction = 0.15; });
  expect_stop_then_landing("battery low", 1.05, 2);
}

TEST_F(Fault, BatteryRunsLowAndNoLandingIsFound) {
  skill->landing_search_s = 4;
  from_fault_on([](Observation& seen) { seen.battery_fraction = 0.15; }, kFault_s + 2);
  expect_stop_then_landing("battery low", 5.05);
  EXPECT_GT(reaction_s(), 4.9);
}

TEST_F(Fault, TakesTooLongAndArrivesWhileSeekingALanding) {
  skill->landing_search_s = 20;
  options.limits.duration_s = 10;
  const FlightResult result = go();
  EXPECT_EQ(result.ending, Ending::kTimeout);
  EXPECT_NEAR(result.duration_s, 20, 1);
}

TEST_F(Fault, LinkIsLost) {
  from_fault_on([](Observation& seen) { seen.control = Control::kLinkLost; });
  EXPECT_EQ(go().reason, "link lost");
  EXPECT_LE(reaction_s(), kOneTick_s);
  EXPECT_LT(vehicle.sent.back().time_s, kFault_s + 5.1);
  EXPECT_FALSE(vehicle.landing);
}

TEST_F(Fault, PilotChangesModeAndBack) {
  from_fault_on([](Observation& seen) { seen.control = Control::kPilot; }, kFault_s + 0.1);
  const FlightResult result = go();
  EXPECT_EQ(result.ending, Ending::kAborted);
  EXPECT_THAT(result.reason, HasSubstr("pilot"));
  EXPECT_LE(vehicle.sent.back().time_s, kFault_s);
  EXPECT_FALSE(vehicle.landing);
}

TEST_F(Fault, Interrupted) {
  std::atomic<bool> interrupted = false;
  options.interrupted = &interrupted;
  from_fault_on([&](Observation&) { interrupted = true; });
  expect_stop_then_landing("interrupted", kOneTick_s, 1);
}

TEST_F(Fault, InterruptedDuringLaunch) {
  std::atomic<bool> interrupted = false;
  options.interrupted = &interrupted;
  vehicle.is_lockstep = false;
  vehicle.on_launch = [&] {
    interrupted = true;
    while (!vehicle.landing) std::this_thread::yield();
    throw JobError("the launch was called off");
  };
  EXPECT_THROW(go(), JobError);
  EXPECT_TRUE(vehicle.sent.empty());
}

TEST_F(Fault, LaunchFailsInTheAir) {
  vehicle.on_launch = [&] {
    vehicle.state.X_WB.position.z() = 1;
    throw JobError("it would not climb");
  };
  EXPECT_EQ(go().reason, "it would not climb");
  EXPECT_TRUE(vehicle.landing);
}

TEST_F(Fault, MovesTooFast) {
  from_fault_on([](Observation& seen) { seen.estimate->velocity_W.x() *= seen.time_s < 8 ? 1e9 : 1; });
  expect_stop_then_landing("too fast or too steep", kOneTick_s);
}

TEST_F(Fault, SkillPressesAgainstTheFence) {
  goal.target_W = {10, 0};
  options.limits.distance_m = 20;
  EXPECT_EQ(go().reason, "at the fence or ceiling");
  EXPECT_NEAR(vehicle.state.X_WB.position.x(), 19.7, 0.3);
  EXPECT_TRUE(vehicle.landing);
}

TEST_F(Fault, SkillPressesAgainstTheCeiling) {
  options.limits.ceiling_m = 10;
  skill->tamper = [](const Observation&, Decision& decision) {
    decision.command = VelocityCommand{{2, 0, 2}};
  };
  double highest_m = 0;
  options.on_tick = [&](const Tick&) { highest_m = std::max(highest_m, vehicle.state.X_WB.position.z()); };
  EXPECT_EQ(go().reason, "at the fence or ceiling");
  EXPECT_NEAR(highest_m, 9.7, 0.3);
  EXPECT_LT(vehicle.state.X_WB.position.x(), 8);  // It did not go on into what it meant to climb over.
}

TEST_F(Fault, SkillPressesAgainstTheFloor) {
  skill->indoors = vehicle.has_lidar = true;
  goal.target_height_m = -3;
  skill->tamper = [](const Observation&, Decision& decision) {
    decision.command = VelocityCommand{{0, 0, -2}};
  };
  EXPECT_EQ(go().reason, "at the fence, floor or ceiling");
  EXPECT_NEAR(vehicle.state.X_WB.position.z(), -6.7, 0.3);
}

TEST_F(Fault, CarriedOutsideTheFence) {
  from_fault_on([](Observation& seen) { seen.estimate->X_WB.position.y() = 130; });
  expect_stop_then_landing("outside the fence", kOneTick_s, 1);
}

TEST_F(Fault, TakesTooLong) {
  options.limits.duration_s = kFault_s;
  EXPECT_EQ(go().ending, Ending::kTimeout);
  EXPECT_LE(reaction_s(), kOneTick_s);
  EXPECT_TRUE(vehicle.landing);
}

TEST_F(Fault, ProgramThrows) {
  options.on_tick = [](const Tick& tick) {
    if (tick.observation.time_s >= kFault_s) throw std::bad_alloc();
  };
  EXPECT_THROW(go(), std::bad_alloc);
  EXPECT_LE(vehicle.landing_s, kFault_s + kOneTick_s);
  EXPECT_TRUE(vehicle.landing);
}

TEST_F(Fault, ThatPassesIsFlownThrough) {
  from_fault_on([](Observation& seen) { seen.frame.reset(); }, kFault_s + 2);
  const FlightResult result = go();
  EXPECT_EQ(result.ending, Ending::kArrived);
  EXPECT_NEAR(result.held_s, 2.3, 0.1);
}

TEST_F(Fault, ThatKeepsComingBackEndsTheFlight) {
  from_fault_on([](Observation& seen) {
    if (std::fmod(seen.time_s, 1) < 0.5) seen.frame.reset();
  });
  EXPECT_EQ(go().reason, "no camera frame");
  EXPECT_TRUE(vehicle.landing);
}

}  // namespace
}  // namespace whimbrel
