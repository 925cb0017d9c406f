#include "whimbrel/lab/evaluation.h"

#include <gtest/gtest.h>

#include "support/boxes.h"
#include "whimbrel/lab/altitude/labels.h"
#include "whimbrel/lab/altitude/measures.h"
#include "whimbrel/lab/worlds.h"

namespace whimbrel {
namespace {

// Flies east, and claims to have arrived once it is past `stop_x`.
class East : public Skill {
 public:
  explicit East(double stop_x) : stop_x_(stop_x) {}
  Needs needs() const override { return {.launch_height_m = 4}; }
  Decision decide(const Observation& observation) override {
    const bool there = observation.estimate->X_WB.position.x() > stop_x_;
    return {VelocityCommand{{2, 0, 0}}, there ? Decision::State::kArrived : Decision::State::kFlying};
  }

 private:
  double stop_x_;
};

Scenario course(float wall_height) {
  return {.scene = std::make_shared<Scene>(world_with({box_object({15, -9, 0}, {20, 9, wall_height})})),
          .goal = {.target_W = {40, 0}, .speed_m_s = 2}};
}

TEST(Trial, IsJudgedByTheTruthAndNotByTheSkillsClaim) {
  EXPECT_EQ(fly_trial(course(2), std::make_shared<East>(40)).outcome, Outcome::kReached);
  EXPECT_EQ(fly_trial(course(2), std::make_shared<East>(30)).cause, "stopped away from the target");
  EXPECT_EQ(fly_trial(course(6), std::make_shared<East>(40)).cause, "hit a wall");
  Scenario hurried = course(2);
  hurried.timeout_s = 5;
  EXPECT_EQ(fly_trial(hurried, std::make_shared<East>(40)).outcome, Outcome::kTimeout);
}

TEST(Measures, MatchALevelFlightWorkedOutByHand) {
  const Scenario scenario = course(2);
  Trial trial{.duration_s = 25};
  for (int step = 0; step <= 400; ++step) trial.track.push_back({.X_WB = {{0.1 * step, 0, 4}}});
  const Measures measures = altitude::measure_flight(scenario, trial);
  EXPECT_NEAR(measures.at("ground_speed_share"), 0.8, 1e-9);
  // 3 m too high for 33 m, and 1 m for the 7 m over and beside the wall.
  EXPECT_NEAR(measures.at("height_above_safe_path_m"), (3 * 33 + 7) / 40.0, 0.05);
}

TEST(SuccessInterval, MatchesWilsonsPublishedValues) {
  EXPECT_NEAR(success_interval(90, 100)[0], 0.8256, 1e-4);
  EXPECT_NEAR(success_interval(90, 100)[1], 0.9448, 1e-4);
  EXPECT_NEAR(success_interval(0, 10)[1], 0.2775, 1e-4);
  EXPECT_NEAR(success_interval(10, 10)[1], 1, 1e-12);
}

TEST(Labels, AreAboutLevelFlightHoweverTheCameraIsTilted) {
  const Scenario scenario = course(6);
  const auto label = [&](const Vec3& position, double roll_deg, double pitch_deg) {
    const Pose X_WC{position, from_roll_pitch_yaw(radians(roll_deg), radians(pitch_deg), 0)};
    const Pinhole lens{128, 96, kPi / 2};
    const Rendering frame = render(*scenario.scene, {}, X_WC, {.lens = lens});
    return altitude::measure_geometry(*scenario.scene, X_WC, lens, frame).label({});
  };
  EXPECT_EQ(label({13, 0, 5.8}, 30, -20), altitude::kObstacle);
  EXPECT_EQ(label({13, 0, 6.7}, 0, 30), altitude::kNoObstacle);
  EXPECT_EQ(label({0, 0, 0.35}, 0, 25), altitude::kNoObstacle);
  EXPECT_EQ(label({0, 0, 24}, 0, 0), altitude::kNoObstacle);
  EXPECT_EQ(label({0, 0, 28}, 0, 0), altitude::kHorizon);
}

TEST(Labels, AThinPoleSetsItsCellsDepth) {
  cv::Mat_<float> depth(8, 8, 100.F);
  depth.col(5) = 2;
  const cv::Mat_<float> grid = altitude::nearest_depth_grid(depth, kPi / 2, Quat::Identity(), {2, 2}, 45);
  EXPECT_EQ(grid(1, 0), 45);
  EXPECT_EQ(grid(1, 1), 2);
}

TEST(Scenarios, EveryRouteHasAnObstacleAndNoTrainingWorld) {
  for (int flight = 0; flight < 20; ++flight) {
    const Scenario scenario = find_lab("altitude").scenario({.seed = 3, .flight = flight}, {});
    const Vec3 from = scenario.start.position + Vec3(0, 0, 1.6);
    EXPECT_TRUE(
        scenario.scene->sweep(from, {scenario.goal.target_W.x(), scenario.goal.target_W.y(), from.z()}, 0.3));
    EXPECT_NE(training_stream(3, flight).bits(), evaluation_stream(3, flight).bits());
  }
}

}  // namespace
}  // namespace whimbrel
