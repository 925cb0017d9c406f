#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "support/box_sight.h"
#include "support/boxes.h"
#include "whimbrel/sim/depth_camera.h"

namespace whimbrel::avoid {
namespace {

// From 1.1 m up to a target 9 m east, in a hall 6 m wide and 2.7 m high.
Scenario hall_with(std::vector<Object> things) {
  things.push_back(box_object({-2, 3, 0}, {12, 3.2, 2.7}));
  things.push_back(box_object({-2, -3.2, 0}, {12, -3, 2.7}));
  things.push_back(box_object({-2, -3, 2.7}, {12, 3, 2.8}, Kind::kCeiling));
  return {.scene = std::make_shared<Scene>(world_with(std::move(things))),
          .start = {{0, 0, 1.1}},
          .goal = {{9, 0}, 1.1, 2},
          .sim = {.airframe = load_airframe("bebop")},
          .timeout_s = 60,
          .arrival_radius_m = 1};
}

std::vector<Object> wall_of_boxes(int columns, int rows, float row_m) {
  std::vector<Object> boxes;
  for (int column = 0; column < columns; ++column) {
    for (int row = 0; row < rows; ++row) {
      const Point low(4.5, column - columns / 2.0, row * row_m);
      boxes.push_back(box_object(low, low + Point(0.6, 0.97, row_m), Kind::kBox));
    }
  }
  return boxes;
}

Eigen::AlignedBox3d extent_of(const Trial& trial) {
  Eigen::AlignedBox3d extent;
  for (const TrackPoint& point : trial.track) extent.extend(point.X_WB.position);
  return extent;
}

TEST(Avoid, GoesRoundATallStackThatItHitsWhenItDetectsNothing) {
  const Scenario scenario = hall_with(wall_of_boxes(2, 3, 0.85F));
  const Trial trial = fly_by_geometry(scenario);
  EXPECT_EQ(trial.outcome, Outcome::kReached) << trial.cause;
  EXPECT_LT(trial.duration_s, 14);
  EXPECT_EQ(fly_by_geometry(scenario, {.false_per_frame = 0, .blind_within_m = 99}).cause, "hit a box");
}

TEST(Avoid, GoesOverALowWallAndComesDownAgain) {
  const Trial trial = fly_by_geometry(hall_with(wall_of_boxes(6, 2, 0.65F)));
  EXPECT_EQ(trial.outcome, Outcome::kReached) << trial.cause;
  EXPECT_NEAR(extent_of(trial).max().z(), 2.05, 0.35);
  EXPECT_NEAR(trial.track.back().X_WB.position.z(), 1.1, 0.4);
}

TEST(Avoid, StopsAndSaysSoWhenThereIsNoWay) {
  const Trial trial = fly_by_geometry(hall_with(wall_of_boxes(6, 3, 0.88F)));
  EXPECT_EQ(trial.cause, "no way past within the corridor");
}

TEST(Avoid, KeepsItsLineAndSpeedThroughFalseDetections) {
  const Trial trial = fly_by_geometry(hall_with({}), {.false_per_frame = 0.5});
  EXPECT_EQ(trial.outcome, Outcome::kReached);
  EXPECT_LT(trial.duration_s, 6.5);
  EXPECT_LT(extent_of(trial).sizes().y(), 0.7);
}

TEST(DepthCamera, IsNoisierFurtherOffAndHasItsLimits) {
  const auto sensed = [](float depth_m) {
    return sense_depth(cv::Mat1f(192, 256, depth_m), Random(1, "depth"));
  };
  const auto share_known = [](const cv::Mat& depth_m) {
    return cv::countNonZero(depth_m > 0) / (96.0 * 128);
  };
  for (const float depth_m : {1.F, 6.F}) {
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(sensed(depth_m), mean, deviation, sensed(depth_m) > 0);
    EXPECT_NEAR(mean[0], depth_m, 0.01 * depth_m);
    EXPECT_NEAR(deviation[0] / (depth_m * depth_m), 0.005, 0.001);
    EXPECT_NEAR(share_known(sensed(depth_m)), 0.93, 0.04);
  }
  EXPECT_EQ(share_known(sensed(0.2F)), 0);
  EXPECT_EQ(cv::countNonZero(sensed(9) < 1e9), 0);
}

}  // namespace
}  // namespace whimbrel::avoid
