#include <gtest/gtest.h>

#include <algorithm>

#include "support/boxes.h"
#include "whimbrel/world/generate/rooms/course.h"
#include "whimbrel/world/scene.h"

namespace whimbrel {
namespace {

class EachRoom : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Rooms, EachRoom, testing::ValuesIn(room_kinds()));

TEST_P(EachRoom, BoxesBlockTheLineAndOnlyBoxesStandInTheCorridor) {
  for (int seed = 0; seed < 4; ++seed) {
    const Room room = generate_course(GetParam(), Random(seed, "test"), {}, {{5, -3, 2}, 1.0 * seed});
    const Course& course = room.course;
    const Vec3 way = course.target_W - course.start_W;
    EXPECT_GE(way.norm(), 10);
    EXPECT_LE(way.norm(), 25);
    const Scene scene(room.world);
    EXPECT_FALSE(scene.nearest(course.start_W, 0.9));
    EXPECT_FALSE(scene.nearest(course.target_W, 0.5));
    for (const double climb_m : {0.0, 1.1}) {
      const Vec3 up(0, 0, climb_m);
      const auto hit = scene.sweep(course.start_W + up, course.target_W + up, 0.2);
      ASSERT_TRUE(hit);
      EXPECT_EQ(room.world.objects[hit->object].kind, Kind::kBox);
    }

    World rest = room.world;
    std::erase_if(rest.objects, [](const Object& object) { return object.kind == Kind::kBox; });
    const Scene emptied(rest);
    for (const double side : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
      for (const double climb_m : {-0.45, 0.4, 1.2}) {
        const Vec3 offset =
            side * (kCourseMarginM - 0.45) * Vec3::UnitZ().cross(way.normalized()) + Vec3(0, 0, climb_m);
        EXPECT_FALSE(emptied.sweep(course.start_W + offset, course.target_W + offset, 0.45));
      }
    }
  }
}

TEST_P(EachRoom, NightIsFarDarkerThanDay) {
  const World world = generate_crowded_room(GetParam(), Random(0, "test")).world;
  const Light night = generate_light("night", world, Vec3::Zero(), Vec3::UnitX(), Random(0, "test"));
  EXPECT_LT(night.ambient_from_sky.mean(), 0.25 * world.light.ambient_from_sky.mean());
  EXPECT_EQ(world.light.lamps.empty(), GetParam() == "yard");
}

TEST(Rooms, BoxesCanBeAddedToAnyWorld) {
  World world = world_with({});
  const Course course = add_box_course(world, {{10, 20, 0}, kPi / 2}, 15, Random(0, "test"));
  EXPECT_LT((course.target_W.head<2>() - Vec2(10, 35)).norm(), 1e-4);
  const auto hit = Scene(world).sweep(course.start_W, course.target_W, 0.2);
  ASSERT_TRUE(hit);
  EXPECT_NEAR(hit->distance_m, course.barriers[0].along_m, 1);
}

}  // namespace
}  // namespace whimbrel
