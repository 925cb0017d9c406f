#include "whimbrel/sim/sim_vehicle.h"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>

namespace whimbrel {
namespace {

Object sheet(Kind kind, const Eigen::Vector3f& centre, const Eigen::Vector3f& u, const Eigen::Vector3f& v) {
  const Mesh mesh{.positions = {centre - u - v, centre + u - v, centre + u + v, centre - u + v},
                  .triangles = {{0, 1, 2}, {0, 2, 3}}};
  return {name_of(kind), kind, std::make_shared<Shape>(Shape{mesh})};
}

// Ground that rises eastwards, and a wall of no thickness at x = 100 that ends at y = 5.
std::shared_ptr<const Scene> field(float slope = 0) {
  return std::make_shared<Scene>(
      World{.objects = {sheet(Kind::kGround, {0, 0, 0}, {300, 0, 300 * slope}, {0, 300, 0}),
                        sheet(Kind::kWall, {100, 0, 0}, {0, 5, 0}, {0, 0, 50})}});
}

SimVehicle vehicle_at(const Vec3& position_W, SimOptions options = {}, float slope = 0) {
  options.noise = options.noise.times(0);
  return {field(slope), {position_W}, options, Random(3, "test")};
}

const Vec3& position_of(const SimVehicle& vehicle) { return vehicle.truth().state().X_WB.position; }

TEST(SimVehicle, StartsTrimmedInWind) {
  SimVehicle vehicle = vehicle_at({0, 0, 20}, {.wind = {.steady_W = Vec3(5, -4, 0)}});
  vehicle.wait_until(3);
  EXPECT_EQ(vehicle.truth().track().size(), 151);
  for (const TrackPoint& point : vehicle.truth().track())
    ASSERT_LT((point.X_WB.position - Vec3(0, 0, 20)).norm(), 0.01);
}

TEST(SimVehicle, EveryAirframeTracksVelocitySteps) {
  for (const char* name : {"iris", "x500", "crazyflie", "bebop"}) {
    for (const Vec3& velocity_W : {Vec3(0, 0, 3), Vec3(0, 8, 0), Vec3(3, 0, -2)}) {
      SimVehicle vehicle = vehicle_at({0, 0, 50}, {.airframe = load_airframe(name)});
      vehicle.send(VelocityCommand{velocity_W, 1.5});
      vehicle.wait_until(0.7 + velocity_W.norm() / 4);
      EXPECT_LT((vehicle.truth().state().velocity_W - velocity_W).norm(), 0.08 * velocity_W.norm())
          << name << velocity_W;
      vehicle.wait_until(5);
      EXPECT_NEAR(yaw_of(vehicle.truth().state().X_WB.rotation), 1.5, 0.02) << name;
      vehicle.send(VelocityCommand{});
      vehicle.wait_until(9);
      EXPECT_LT(vehicle.truth().state().velocity_W.norm(), 0.15) << name << velocity_W;
      for (const TrackPoint& point : vehicle.truth().track())
        ASSERT_LT(tilt_of(point.X_WB.rotation), radians(44)) << name;
    }
  }
}

TEST(SimVehicle, HoldsItsLineAndHeightInGusts) {
  SimVehicle vehicle = vehicle_at({0, 0, 10}, {.wind = wind_with_peak(5)});
  vehicle.send(VelocityCommand{Vec3(0, 3, 0)});
  vehicle.wait_until(60);
  for (const TrackPoint& point : vehicle.truth().track()) {
    ASSERT_NEAR(point.X_WB.position.x(), 0, 0.3);
    ASSERT_NEAR(point.X_WB.position.z(), 10, 0.15);
  }
  EXPECT_NEAR(position_of(vehicle).y(), 179, 1);
}

TEST(SimVehicle, StandsOnASlopeThenFliesLandsAndDisarms) {
  for (const char* name : {"iris", "x500", "crazyflie", "bebop"}) {
    SimVehicle vehicle(field(0.2F), {Vec3(10, 0, 0)},
                       {.airframe = load_airframe(name), .wind = wind_with_peak(5)}, Random(1, name));
    const Vec3 start_W = position_of(vehicle);
    vehicle.send(VelocityCommand{Vec3(0, 0, 1)});
    vehicle.wait_until(1);
    const Body& body = vehicle.truth();
    EXPECT_LT((position_of(vehicle) - start_W).norm(), 1e-4);
    EXPECT_NEAR(tilt_of(body.state().X_WB.rotation), std::atan(0.2), 1e-3);
    EXPECT_LT((body.state().X_WB.rotation * body.specific_force_B() - Vec3(0, 0, kGravity)).norm(), 1e-3);
    EXPECT_LT(body.state().angular_velocity_B.norm(), 1e-3);

    vehicle.launch(3);
    vehicle.wait_until(vehicle.now_s() + 1);
    EXPECT_TRUE(vehicle.observe().airborne) << name;
    EXPECT_NEAR(position_of(vehicle).z() - start_W.z(), 3, 0.3) << name;
    vehicle.land();
    vehicle.wait_until(20);
    EXPECT_FALSE(vehicle.armed() || vehicle.observe().airborne) << name;
    EXPECT_FALSE(body.collision()) << name;
  }
}

TEST(SimVehicle, HittingTheGroundInFlightIsACollision) {
  for (const Vec3& velocity_W : {Vec3(0, 0, -3), Vec3(3, 0, -0.3)}) {
    SimVehicle vehicle = vehicle_at({0, 0, 2});
    vehicle.send(VelocityCommand{velocity_W});
    vehicle.wait_until(10);
    ASSERT_TRUE(vehicle.truth().collision());
    EXPECT_EQ(vehicle.truth().collision()->object, 0);
  }
}

TEST(SimVehicle, NeverTunnelsThroughAThinWall) {
  SimVehicle vehicle = vehicle_at({50, 0, 10}, {.wind = {.steady_W = Vec3(8, 0, 0)}});
  vehicle.send(VelocityCommand{Vec3(12, 0, 0)});
  vehicle.wait_until(10);
  ASSERT_TRUE(vehicle.truth().collision());
  EXPECT_EQ(vehicle.truth().collision()->object, 1);
  EXPECT_NEAR(vehicle.truth().collision()->point_W.x(), 100, 1e-3);
  EXPECT_NEAR(position_of(vehicle).x(), 100 - 0.13 - 0.128, 0.08);
}

TEST(SimVehicle, RotorTipsDecideANearMiss) {
  for (const double gap_m : {-0.02, 0.02}) {
    SimVehicle vehicle = vehicle_at({95, 5 + 0.22 + 0.128 + gap_m, 10});
    vehicle.send(VelocityCommand{Vec3(2, 0, 0)});
    vehicle.wait_until(5);
    EXPECT_EQ(vehicle.truth().collision().has_value(), gap_m < 0);
  }
}

TEST(SimVehicle, FramesArriveLateWithThePoseOfTheirTime) {
  SimVehicle vehicle =
      vehicle_at({0, 0, 10}, {.camera = CameraOptions{{32, 24}}, .frames_per_s = 10, .camera_delay_s = 0.25});
  vehicle.send(VelocityCommand{Vec3(5, 0, 0)});
  EXPECT_FALSE(vehicle.observe().frame);
  vehicle.wait_until(1.07);
  const Observation observation = vehicle.observe();
  EXPECT_NEAR(observation.frame->time_s, 0.8, 1e-6);
  const Pose then = vehicle.truth().track()[40].X_WB;
  EXPECT_LT((observation.frame->X_WC.position - then.position).norm(), 1e-9);
  const Scene& scene = vehicle.truth().scene();
  EXPECT_LE(cv::norm(observation.frame->rgb, render(scene, scene.world().light, then, {{32, 24}}).rgb,
                     cv::NORM_INF),
            1);
  EXPECT_NEAR(observation.range_down->distance_m, 10 / std::cos(tilt_of(observation.estimate->X_WB.rotation)),
              0.2);
}

TEST(SimVehicle, ABlankedCameraGivesNoisyGrey) {
  SimVehicle vehicle = vehicle_at({0, 0, 10}, {.camera = CameraOptions{{32, 24}}, .blank_camera = true});
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(vehicle.observe().frame->rgb, mean, deviation);
  EXPECT_NEAR(mean[1], 128, 1);
  EXPECT_NEAR(deviation[1], 1, 0.3);
}

TEST(SimVehicle, TheSeedFixesTheFlightHoweverOftenItIsWatched) {
  const auto fly = [](double watch_step_s) {
    SimVehicle vehicle(field(), {Vec3(0, 0, 5)}, {.wind = {.turbulence_m_s = 5, .gust_peak_m_s = 5}},
                       Random(7, "test"));
    for (int i = 0; i * watch_step_s < 2; ++i) {
      vehicle.wait_until(i * watch_step_s);
      vehicle.observe();
    }
    vehicle.wait_until(2);
    EXPECT_NE(vehicle.observe().estimate->X_WB.position, position_of(vehicle));
    return std::pair(position_of(vehicle), vehicle.observe().range_down->distance_m);
  };
  EXPECT_EQ(fly(0.013), fly(0.5));
}

}  // namespace
}  // namespace whimbrel
