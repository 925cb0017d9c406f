#include "whimbrel/world/scene.h"

#include <gtest/gtest.h>

#include "support/boxes.h"

namespace whimbrel {
namespace {

TEST(Scene, FindsTheNearestFaceEdgeAndCorner) {
  const Scene scene(world_with({box_object({0, 0, 10}, {1, 1, 11})}));
  EXPECT_NEAR(scene.nearest({-2, 0.3, 10.5}, 5)->distance_m, 2, 1e-6);
  EXPECT_NEAR(scene.nearest({-3, -4, 10.5}, 6)->distance_m, 5, 1e-6);
  EXPECT_NEAR(scene.nearest({2, 3, 13}, 6)->distance_m, 3, 1e-6);
  EXPECT_FALSE(scene.nearest({-2, 0.3, 10.5}, 1.9));
  EXPECT_EQ(scene.top_at({0.5, 0.5})->object, 1);
  EXPECT_TRUE(scene.cast({-2, 0.3, 10.5}, Vec3::UnitX(), 9)->normal_W.isApprox(-Vec3::UnitX()));
}

TEST(Scene, ABallCannotJumpAThinWallOrSlipPastAPole) {
  const Scene scene(
      world_with({box_object({50, -1, 0}, {50.001F, 1, 9}), box_object({20, 5.29F, 0}, {20.01F, 5.3F, 9})}));
  EXPECT_NEAR(scene.sweep({0, 0, 5}, {100, 0, 5}, 0.3)->distance_m, 49.7, 0.01);
  EXPECT_EQ(scene.sweep({0, 5, 5}, {100, 5, 5}, 0.3)->object, 2);
  EXPECT_FALSE(scene.sweep({0, 5, 5}, {100, 5, 5}, 0.27));
}

TEST(Scene, SharedShapesKeepTheirOwnPlaceScaleAndId) {
  Mesh ball;
  add_ellipsoid(ball, Point::Zero(), Point::Ones(), 48);
  Object first{.shape = std::make_shared<Shape>(Shape{ball})};
  Object second = first;
  first.X_WO = Eigen::Translation3f(0, 0, 20);
  second.X_WO = Eigen::Translation3f(30, 0, 20) * Eigen::Scaling(3.F, 1.F, 1.F);
  const Scene scene(world_with({first, second}));
  const auto hit = scene.nearest({25, 0, 20}, 10);
  EXPECT_EQ(hit->object, 2);
  EXPECT_NEAR(hit->distance_m, 2, 0.02);
  EXPECT_NEAR(scene.cast({10, 0, 20}, -Vec3::UnitX(), 50)->distance_m, 9, 0.02);
}

}  // namespace
}  // namespace whimbrel
