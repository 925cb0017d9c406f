#include "whimbrel/core/frames.h"

#include <gtest/gtest.h>

#include "whimbrel/core/pinhole.h"
#include "whimbrel/core/random.h"

namespace whimbrel {
namespace {

TEST(Frames, AnglesFollowSdf) {
  EXPECT_TRUE((from_roll_pitch_yaw(0, 0, kPi / 2) * Vec3::UnitX()).isApprox(Vec3::UnitY()));
  EXPECT_LT((from_roll_pitch_yaw(0, 0.1, 0) * Vec3::UnitX()).z(), 0);
  EXPECT_GT((from_roll_pitch_yaw(0.1, 0, 0) * Vec3::UnitY()).z(), 0);
  EXPECT_NEAR(tilt_of(from_roll_pitch_yaw(0.3, 0, 2)), 0.3, 1e-12);
}

TEST(Frames, AnglesAndPosesMakeRoundTrips) {
  for (const double yaw : {0.0, 1e-12, 1.0, -3.0, kPi - 1e-9}) {
    const Pose X_WB{{1, -2, 3}, from_roll_pitch_yaw(0.4, -1.2, yaw)};
    EXPECT_LT((roll_pitch_yaw(X_WB.rotation) - Vec3(0.4, -1.2, yaw)).norm(), 1e-9);
    EXPECT_TRUE((X_WB.inverse() * (X_WB * Vec3(4, 5, 6))).isApprox(Vec3(4, 5, 6)));
  }
}

TEST(Pinhole, LeftAndUpAreTowardsTheOrigin) {
  const Pinhole lens{200, 100, kPi / 2};
  EXPECT_TRUE(lens.project({2, 1, 0.5}).isApprox(Vec2(50, 25)));
  EXPECT_TRUE(lens.unproject(50, 25).isApprox(Vec3(1, 0.5, 0.25)));
}

TEST(Random, AStreamDependsOnItsKeyAlone) {
  Random used(1, "a", 2);
  used.bits();
  EXPECT_EQ(used.fork("b").bits(), Random(1, "a", 2).fork("b").bits());
  EXPECT_NE(Random(1, "a", 2).bits(), Random(2, "a", 1).bits());
  EXPECT_NE(Random(1, "a").bits(), Random(1, "b").bits());
}

TEST(Random, DistributionsHaveTheirMoments) {
  Random random(3, "moments");
  constexpr int kDraws = 40000;
  double sum = 0;
  double squares = 0;
  std::array<int, 3> counts{};
  for (int i = 0; i < kDraws; ++i) {
    const double value = random.normal(1, 2);
    sum += value;
    squares += (value - 1) * (value - 1);
    ++counts.at(random.integer(-1, 1) + 1);
  }
  EXPECT_NEAR(sum / kDraws, 1, 0.04);
  EXPECT_NEAR(squares / kDraws, 4, 0.12);
  for (const int count : counts) EXPECT_NEAR(count, kDraws / 3.0, 400);
}

}  // namespace
}  // namespace whimbrel
