#include "whimbrel/world/generate/journey.h"

#include <gtest/gtest.h>

#include "whimbrel/world/scene.h"

namespace whimbrel {
namespace {

TEST(Journey, PutsSomethingInEachLegsWayAndNothingAtItsEnds) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    JourneyWorld journey = generate_journey({seed, "test"});
    const Scene scene(std::move(journey.world));
    const auto at = [&](const char* name, double z_m) {
      return Vec3(journey.places.at(name)[0], journey.places.at(name)[1], z_m);
    };
    const auto first_hit = [&](const Vec3& from_W, const Vec3& to_W) -> std::optional<Kind> {
      const std::optional<Hit> hit = scene.sweep(from_W, to_W, 0.3);
      return hit ? std::optional(scene.world().objects[hit->object].kind) : std::nullopt;
    };
    EXPECT_FALSE(first_hit(at("pad", 0.5), at("pad", 6.5)));
    EXPECT_FALSE(first_hit(at("yard_gate", 0.5), at("yard_gate", 20)));
    EXPECT_TRUE(first_hit(at("trail_end", 1.4), at("yard_gate", 1.4)));
    EXPECT_TRUE(first_hit(at("trail_end", 3), at("yard_gate", 3)));
    EXPECT_EQ(first_hit(at("yard_gate", 1.1), at("yard_end", 1.1)), Kind::kBox);
    EXPECT_FALSE(first_hit(at("yard_end", 1.1), at("hall", 1.1)));
    EXPECT_GT(at("hall", 0).x(), at("yard_end", 0).x() + 4.5);

    const double upstairs_m = journey.places.at("upstairs")[2];
    EXPECT_GT(upstairs_m, 1);
    EXPECT_NEAR(scene.cast(at("upstairs", upstairs_m + 1), -Vec3::UnitZ(), 2).value().distance_m, 1, 0.03);
  }
}

}  // namespace
}  // namespace whimbrel
