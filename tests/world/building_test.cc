#include "whimbrel/world/generate/stairs/building.h"

#include <gtest/gtest.h>

#include "whimbrel/core/error.h"
#include "whimbrel/world/scene.h"

namespace whimbrel {
namespace {

const Vec3 kUp = Vec3::UnitZ();

void expect_true_to_its_world(const Building& building, const Scene& scene) {
  const auto name = [&](const std::optional<Hit>& hit) { return scene.world().objects[hit->object].name; };
  for (size_t i = 1; i < building.route_W.size(); ++i) {
    const auto hit = scene.sweep(building.route_W[i - 1] + kUp, building.route_W[i] + kUp, 0.3);
    EXPECT_FALSE(hit) << "leg " << i << " meets " << name(hit);
  }
  for (const Vec3& end :
       {building.up.start.position_W, building.up.target_W, building.down.start.position_W}) {
    EXPECT_NEAR(scene.cast(end + kUp, -kUp, 2).value_or(Hit()).distance_m, 1, 0.07);
    const auto hit = scene.nearest(end + 0.6 * kUp, 0.48);
    EXPECT_FALSE(hit) << "an end is near " << name(hit);
  }
  for (const StairFlight& flight : building.flights) {
    EXPECT_EQ(scene.world().objects[flight.object].kind, Kind::kStairs);
    const double rise_m = (flight.head_W - flight.foot_W).z() / flight.risers;
    for (int step = 1; step < flight.risers; ++step) {
      Vec3 tread = flight.foot_W + (flight.head_W - flight.foot_W) * (step - 0.5) / (flight.risers - 1);
      tread.z() = flight.foot_W.z() + step * rise_m;
      const Hit below = scene.cast(tread + 0.1 * kUp, -kUp, 1).value_or(Hit());
      EXPECT_EQ(below.object, flight.object);
      EXPECT_NEAR(below.distance_m, 0.1, 0.01);
      EXPECT_FALSE(scene.cast(tread + 0.01 * kUp, kUp, 1.9)) << "no headroom over step " << step;
    }
  }
  EXPECT_NEAR(building.up.target_W.z(), building.floors_z_m.back(), 1e-4);
  EXPECT_NEAR(building.flights.back().head_W.z(), building.floors_z_m.back(), 1e-4);
}

TEST(Building, EveryKindCanBeWalkedAndMatchesItsTruth) {
  for (const std::string& kind : building_kinds()) {
    for (int seed = 0; seed < 40 && kind != "stairs-none"; ++seed) {
      SCOPED_TRACE(kind + " " + std::to_string(seed));
      auto [world, building] = generate_building(kind, Random(seed, "test"));
      EXPECT_EQ(building.floors_z_m.size(), kind.starts_with("storeys") ? 3 : 2);
      for (const StairFlight& flight : building.flights) EXPECT_NEAR(flight.width_m, 2, 1.001);
      expect_true_to_its_world(building, Scene(std::move(world)));
    }
  }
}

TEST(Building, TheNarrowestAndWidestStairsFindRoomOnEveryFloor) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    auto [world, building] =
        generate_building("storeys-apart", Random(seed, "width"), {}, {.width_m = seed % 4 == 0 ? 3 : 1});
    expect_true_to_its_world(building, Scene(std::move(world)));
  }
}

TEST(Building, TheStudysStaircaseHasItsMeasures) {
  const Building building = generate_building("stairs-study", Random(1, "test")).building;
  ASSERT_EQ(building.flights.size(), 1);
  EXPECT_NEAR(building.flights[0].head_W.x(), 2.1, 1e-5);
  EXPECT_NEAR(building.flights[0].width_m, 2.85, 1e-5);
  EXPECT_NEAR((building.up.start.position_W - Vec3(-0.8, 0, 0)).norm(), 0, 1e-5);
}

TEST(Building, CanBeEnteredWhenAddedToATown) {
  for (int seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    World world = generate_world("town", Random(seed, "town"));
    const Building building = add_building(world, seed % 2 == 0 ? "storeys" : "stairs",
                                           {{12, -7, 0}, 0.9 * seed}, Random(seed, "test"));
    EXPECT_NEAR((building.flights[0].foot_W - Vec3(12, -7, 0)).norm(), 0, 0.05);
    expect_true_to_its_world(building, Scene(std::move(world)));
  }
}

TEST(Building, OneKindHasNoStairsAndAnUnknownOneIsRefused) {
  for (const Object& object : generate_building("stairs-none", Random(1, "test")).world.objects)
    EXPECT_NE(object.kind, Kind::kStairs);
  EXPECT_THROW(generate_building("stair", Random(1, "test")), InputError);
}

}  // namespace
}  // namespace whimbrel
