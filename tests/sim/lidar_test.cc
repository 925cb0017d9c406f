#include <gtest/gtest.h>

#include "support/boxes.h"
#include "whimbrel/core/scan.h"
#include "whimbrel/sim/sim_vehicle.h"

namespace whimbrel {
namespace {

// A wall 3 m east of the origin, under a ceiling 2.5 m high.
std::shared_ptr<const Scene> room(const Material& wall = {}) {
  return std::make_shared<Scene>(world_with(
      {box_object({3, -9, 0}, {4, 9, 3}, Kind::kWall, wall), box_object({-9, -9, 2.5}, {9, 9, 3})}));
}

Scan scan_from(const Scene& scene, const Pose& X_WB, const Vec3& velocity_W = Vec3::Zero(),
               const LidarOptions& options = {}) {
  MountedLidar lidar(options, Random(1, "test"));
  for (int step = 0; step <= 24; ++step) {
    const Pose moved{X_WB.position + 0.005 * step * velocity_W, X_WB.rotation};
    lidar.follow(0.005 * step, moved, moved);
    EXPECT_EQ(lidar.newest(scene).has_value(), step >= 22);
  }
  return *lidar.newest(scene);
}

TEST(Lidar, CountsFromDownThroughAheadAtAnyHeading) {
  const Scan east = scan_from(*room(), {{0, 0, 1}});
  EXPECT_NEAR(distance_towards(east, 0), 1, 0.03);
  EXPECT_NEAR(distance_towards(east, kPi / 2), 3, 0.03);
  EXPECT_NEAR(distance_towards(east, kPi), 1.5, 0.03);
  EXPECT_TRUE(std::isinf(distance_towards(east, -kPi / 2)));
  const Scan turned = scan_from(*room(), {{0, 0, 1}, from_roll_pitch_yaw(0, 0, radians(120))});
  EXPECT_NEAR(distance_towards(turned, -kPi / 2), 6, 0.05);
}

TEST(Lidar, HasNoiseAndDropOuts) {
  const Scan scan = scan_from(*room(), {{0, 0, 1}}, Vec3::Zero(), {.beams = 36001});
  double lost = 0;
  double squares = 0;
  for (const Scan::Beam& beam : std::span(scan.beams).first(2000)) {
    std::isinf(beam.distance_m) ? ++lost
                                : squares += std::pow(beam.distance_m - 1 / std::cos(beam.angle_rad), 2);
  }
  EXPECT_NEAR(lost / 2000, 0.02, 0.01);
  EXPECT_NEAR(std::sqrt(squares / (2000 - lost)), 0.014, 0.002);
}

TEST(Lidar, GetsNothingFromGlassOrBlackAndLosesDarkSurfacesSooner) {
  const auto ahead_m = [](const Material& wall, double x_m) {
    return distance_towards(scan_from(*room(wall), {{x_m, 0, 1}}), kPi / 2);
  };
  EXPECT_TRUE(std::isinf(ahead_m({.glass = true}, 2)));
  EXPECT_TRUE(std::isinf(ahead_m({.colour = Colour::Constant(0.02F)}, 2)));
  EXPECT_NEAR(ahead_m({.colour = Colour::Constant(0.04F)}, 2), 1, 0.03);
  EXPECT_TRUE(std::isinf(ahead_m({.colour = Colour::Constant(0.04F)}, -5)));
}

TEST(Lidar, MotionSkewsAScanByEachBeamsAge) {
  const Scan scan =
      scan_from(*room(), {{0, 0, 1}}, {4, 0, 0}, {.noise_m = 0, .noise_share = 0, .drop_share = 0});
  const Scan::Beam& beam = scan.beams[90];
  EXPECT_NEAR(scan.X_WB.position.x(), 0.4, 1e-6);
  EXPECT_NEAR(beam.age_s, 0.075, 1e-3);
  EXPECT_NEAR(beam.distance_m, 3 - 0.4 + 4 * beam.age_s, 0.01);
}

TEST(IndoorEstimate, DriftsWithTimeAndDistanceButNotOnTheGround) {
  const auto drift_m = [](double time_s, double speed_m_s, bool airborne) {
    double squares = 0;
    for (int run = 0; run < 20; ++run) {
      Estimator estimator(SensorNoise::indoors(), Random(run, "test"));
      BodyState truth;
      truth.velocity_W.x() = speed_m_s;
      for (int step = 0; step < time_s; ++step) estimator.reckon(1, truth, airborne);
      squares += estimator.estimate(time_s, truth).X_WB.position.squaredNorm();
    }
    return std::sqrt(squares / 20);
  };
  EXPECT_EQ(drift_m(60, 0, false), 0);
  EXPECT_NEAR(drift_m(60, 0, true), 0.7, 0.25);
  EXPECT_GT(drift_m(600, 0, true), 2.5 * drift_m(60, 0, true));
  EXPECT_GT(drift_m(60, 1, true), 2.5 * drift_m(60, 0, true));
}

}  // namespace
}  // namespace whimbrel
