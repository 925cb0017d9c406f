// test_gazebo.py runs these beside a Gazebo that has loaded range.sdf, each in a process of its own.

#include "whimbrel/link/gazebo/gazebo.h"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>

namespace whimbrel {
namespace {

class BesideGazebo : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("WHIMBREL_BESIDE_GAZEBO") == nullptr) GTEST_SKIP() << "test_gazebo.py runs this";
  }
};

// The middle of the red pixels.
Vec2 block_in(const cv::Mat& rgb) {
  cv::Mat red;
  cv::inRange(rgb, cv::Scalar(40, 0, 0), cv::Scalar(255, 25, 25), red);
  std::vector<cv::Point> pixels;
  cv::findNonZero(red, pixels);
  const cv::Scalar mean = cv::mean(pixels);
  return {mean[0] + 0.5, mean[1] + 0.5};
}

const Vec3 kBlock_W(10, 0, 1.5);

TEST_F(BesideGazebo, EachImageIsFromThePoseJustSet) {
  const Pinhole lens{128, 96, radians(70)};
  const auto camera = connect_gazebo_camera(kOurVehicle, {"block"});
  for (const double angle : {0.3, -0.25, 0.1}) {
    const Pose X_WC{{-10, 0, 3}, from_roll_pitch_yaw(angle, angle / 2, angle)};
    EXPECT_LT((block_in(camera->rgb_from(X_WC, lens)) - lens.project(X_WC.inverse() * kBlock_W)).norm(), 1.5);
  }
}

TEST_F(BesideGazebo, FliesInTheWorldsFrameSensesAndLands) {
  const auto vehicle = connect_gazebo_vehicle(kOurVehicle, Pose{{-10, 0, 0}, from_roll_pitch_yaw(0, 0, 0.6)});
  EXPECT_FALSE(vehicle->observe().airborne);
  vehicle->launch(1.5);
  vehicle->send(VelocityCommand{{0, 1, 0}, 0.2});
  vehicle->wait_until(vehicle->now_s() + 3);
  const Observation seen = vehicle->observe();
  EXPECT_LT((seen.estimate->velocity_W - Vec3(0, 1, 0)).norm(), 0.1);
  EXPECT_NEAR(yaw_of(seen.estimate->X_WB.rotation), 0.2, 0.05);
  EXPECT_NEAR(seen.estimate->X_WB.position.z(), 1.5, 0.3);
  EXPECT_NEAR(seen.range_down->distance_m, seen.range_down->X_WB.position.z(), 0.03);
  EXPECT_LT(seen.time_s - seen.frame->time_s, 0.11);
  EXPECT_LT(
      (block_in(seen.frame->rgb) - seen.frame->lens.project(seen.frame->X_WC.inverse() * kBlock_W)).norm(),
      1.5);

  vehicle->land();
  vehicle->wait_until(vehicle->now_s() + 3.5);
  EXPECT_FALSE(vehicle->observe().airborne);
  EXPECT_NEAR(vehicle->observe().estimate->X_WB.position.z(), 0, 0.02);
  EXPECT_FALSE(vehicle->collided_with());
}

}  // namespace
}  // namespace whimbrel
