#include <gmock/gmock.h>

#include "support/files.h"
#include "whimbrel/skills/avoid/eyes.h"
#include "whimbrel/skills/avoid/pilot.h"

namespace whimbrel::avoid {
namespace {

using testing::HasSubstr;
using Block = Eigen::AlignedBox3d;

const Pinhole kLens{256, 192, kPi / 2};

Camera camera_at(double time_s, const Vec3& p_W, double yaw_rad = 0, double roll_rad = 0) {
  return {time_s, kLens, {p_W, from_roll_pitch_yaw(roll_rad, 0, yaw_rad)}};
}

// From the block's corners, so it shares nothing with the tracker's own model of an object.
Detection detect(const Block& block, const Camera& camera) {
  Eigen::AlignedBox2f pixels;
  for (int i = 0; i < 8; ++i) {
    const Vec3 corner_W = block.corner(static_cast<Block::CornerType>(i));
    pixels.extend(kLens.project(camera.X_RC.inverse() * corner_W).cast<float>());
  }
  const Box box{pixels.min().x(), pixels.min().y(), pixels.max().x(), pixels.max().y()};
  return {box.within({0, 0, 256, 192}), 0, 0.9F};
}

// At 2 m/s along x.
Tracker approach(const Block& block, int frames, double roll_rad = 0) {
  Tracker tracker;
  for (int i = 0; i < frames; ++i) {
    const Camera camera = camera_at(0.1 * i, {0.2 * i, 0, 1.1}, 0, i % 2 == 0 ? roll_rad : -roll_rad);
    tracker.update(camera, {detect(block, camera)}, {}, 0);
  }
  return tracker;
}

TEST(AvoidRanging, TellsASmallNearBoxFromALargeFarOneThatLooksTheSame) {
  for (const double scale : {1.0, 2.0}) {
    const Vec3 eye(0, 0, 1.1);
    const Block block(eye + scale * Vec3(4, -0.2, -0.2), eye + scale * Vec3(4.4, 0.2, 0.2));
    const Tracker tracker = approach(block, static_cast<int>(12 * scale));
    ASSERT_EQ(tracker.tracks().size(), 1);
    const Solid& solid = tracker.tracks()[0].placement.likeliest;
    EXPECT_NEAR(solid.centre_R.x(), block.center().x(), 0.3 * scale);
    EXPECT_NEAR(solid.radius_m, 0.2 * scale, 0.05 * scale);
    EXPECT_NEAR(solid.top_m, block.max().z(), 0.05 * scale);
  }
}

TEST(AvoidRanging, AllowsForARollingCamera) {
  const Block block(Vec3(5, 0.8, 0), Vec3(5.5, 1.3, 1.5));
  const Solid solid = approach(block, 12, 0.3).tracks().at(0).placement.likeliest;
  EXPECT_LT((solid.centre_R - block.center().head<2>()).norm(), 0.3);
  EXPECT_NEAR(solid.radius_m, 0.28, 0.07);
}

TEST(AvoidRanging, GrowsNoSurerByHoveringUnlessItHasDepth) {
  const Block block(Vec3(3, -0.3, 0.9), Vec3(3.5, 0.3, 1.4));
  for (const cv::Mat& depth_m : {cv::Mat(), cv::Mat(48, 64, CV_32F, 3.0)}) {
    Tracker tracker;
    for (int i = 0; i < 50; ++i) {
      const Camera camera = camera_at(0.1 * i, {0, 0, 1.1});
      tracker.update(camera, {detect(block, camera)}, depth_m, 0);
    }
    const Placement& placement = tracker.tracks().at(0).placement;
    EXPECT_EQ(placement.sure(), !depth_m.empty());
    EXPECT_NEAR(placement.range_m, 3.25, 2 * placement.deviation_m);
  }
}

TEST(AvoidRanging, MotionOverrulesTheFloorForABoxOnATable) {
  const Block block(Vec3(4, -0.2, 0.6), Vec3(4.4, 0.2, 1));  // On the floor it would be 8.8 m away.
  EXPECT_NEAR(approach(block, 10).tracks().at(0).placement.likeliest.centre_R.x(), 4.2, 0.35);
}

TEST(AvoidRanging, ABoxThatTheFrameCutsKeepsItsSize) {
  const Block block(Vec3(4, -0.4, 0), Vec3(4.6, 0.4, 2.6));
  const Solid solid = approach(block, 17).tracks().at(0).placement.likeliest;
  EXPECT_NEAR(solid.top_m, 2.6, 0.25);
  EXPECT_NEAR(solid.centre_R.x(), 4.2, 0.3);
}

TEST(AvoidTracker, RemembersWhatIsOutOfViewAndForgetsWhatIsSeenToBeGone) {
  for (const double yaw_rad : {kPi / 2, 0.0}) {
    Tracker tracker = approach({Vec3(6, -0.3, 0), Vec3(6.5, 0.3, 1)}, 12);
    for (int i = 0; i < 60; ++i) tracker.update(camera_at(1.2 + 0.1 * i, {2.2, 0, 1.1}, yaw_rad), {}, {}, 0);
    EXPECT_EQ(tracker.tracks().size(), yaw_rad == 0 ? 0 : 1);
  }
}

TEST(AvoidTracker, DoesNotBelieveOneDetection) {
  EXPECT_LT(approach({Vec3(3, 0, 0), Vec3(4, 1, 1)}, 1).tracks().at(0).belief(), 0.01);
}

TEST(AvoidSurfaces, KeepsAWallThroughDropOutsUntilItIsSeenThrough) {
  const Block all(Vec3::Constant(-9), Vec3::Constant(9));
  const Camera camera = camera_at(0, Vec3::Zero());
  const auto ahead = [](const Vec3& point) { return point.tail<2>().norm() < 1; };
  Surfaces surfaces;
  for (const float depth_m : {2.F, 2.F, NAN, NAN, NAN})
    surfaces.update(camera, cv::Mat1f(48, 64, depth_m), all);
  EXPECT_GT(std::ranges::count_if(surfaces.points_R(), ahead), 50);
  for (int i = 0; i < 2; ++i) surfaces.update(camera, cv::Mat1f(48, 64, INFINITY), all);
  EXPECT_EQ(std::ranges::count_if(surfaces.points_R(), ahead), 0);
}

TEST(AvoidPilot, TurnsToLookBeforeItMoves) {
  const Pose X_WB{{0, 0, 1.1}, from_roll_pitch_yaw(0, 0, kPi)};
  Observation seen{.estimate = Estimate{.X_WB = X_WB}, .frame = Frame{.lens = kLens, .X_WC = X_WB}};
  Pilot pilot(seen, {.target_W = {10, 0}}, {});
  VelocityCommand command;
  for (int i = 0; i < 12; ++i) {
    seen.time_s = seen.frame->time_s = 0.1 * i;
    pilot.see(seen, {});
    command = std::get<VelocityCommand>(pilot.steer(seen).command);
    EXPECT_LT(command.velocity_W.norm(), 0.01);
  }
  EXPECT_NEAR(*command.yaw_rad, 0, 0.1);
}

// The vehicle does just what it is told. The box stands on the target, and is detected until `seen_s`.
// Returns the ending, and the least gap to the box.
std::pair<Decision::State, double> fly_at_box(double seen_s) {
  const Block block(Vec3(5.4, -0.6, 0), Vec3(6.6, 0.6, 2.6));
  Pose X_WB{{0, 0, 1.1}};
  Observation seen{.estimate = Estimate{.X_WB = X_WB}, .frame = Frame{.lens = kLens, .X_WC = X_WB}};
  Pilot pilot(seen, {.target_W = {6, 0}, .speed_m_s = 2}, {});
  double least_gap_m = 9;
  for (int i = 0;; ++i) {
    seen.time_s = seen.frame->time_s = 0.1 * i;
    seen.estimate->X_WB = seen.frame->X_WC = X_WB;
    const double gap_m = block.exteriorDistance(X_WB.position);
    least_gap_m = std::min(least_gap_m, gap_m);
    // As in life, a box that is near goes undetected.
    const double off_rad = yaw_towards((block.center() - X_WB.position).head<2>()) - yaw_of(X_WB.rotation);
    const bool detected = seen.time_s < seen_s && gap_m > 1.2 && std::abs(wrap_angle(off_rad)) < 0.7;
    pilot.see(seen, std::vector(detected ? 1 : 0, detect(block, {seen.time_s, kLens, X_WB})));
    const Decision decision = pilot.steer(seen);
    if (decision.state != Decision::State::kFlying || i > 900) return {decision.state, least_gap_m};
    const auto& command = std::get<VelocityCommand>(decision.command);
    seen.estimate->velocity_W = command.velocity_W;
    X_WB = {X_WB.position + 0.1 * command.velocity_W, from_roll_pitch_yaw(0, 0, *command.yaw_rad)};
  }
}

TEST(AvoidPilot, GoesBackToLookAgainBeforeItGivesUp) {
  EXPECT_EQ(fly_at_box(5).first, Decision::State::kArrived);
  const auto [state, least_gap_m] = fly_at_box(1e9);
  EXPECT_EQ(state, Decision::State::kGaveUp);
  EXPECT_GT(least_gap_m, 0.4);
}

TEST(AvoidEyes, ChangesEnvironmentOnlyForALastingChange) {
  SteadyChoice choice;
  EXPECT_EQ(choice.update({0.1F, 0.9F}), 1);
  for (int i = 0; i < 20; ++i)
    EXPECT_EQ(choice.update({i % 2 == 0 ? 0.9F : 0.1F, i % 2 == 0 ? 0.1F : 0.9F}), 1);
  for (int i = 0; i < 4; ++i) choice.update({0.9F, 0.1F});
  EXPECT_EQ(choice.update({0.9F, 0.1F}), 0);
}

TEST(AvoidOptions, RefusesWhatCannotBeFlown) {
  const auto refusal = [](const char* yaml) {
    return input_error_of([&] { Options::read(Config::parse(yaml, "recipe")); });
  };
  EXPECT_THAT(refusal("{highest_m: 0.6}"), HasSubstr("below lowest_m"));
  EXPECT_THAT(refusal("{one_frame_in: 10}"), HasSubstr("3.0 decisions a second"));
  EXPECT_THAT(refusal("{lane: 2}"), HasSubstr("lane_m"));
}

}  // namespace
}  // namespace whimbrel::avoid
