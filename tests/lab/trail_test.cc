// The trail's forests, labels and pilot. The pilot is given true labels with errors, so nothing is rendered.

#include <gtest/gtest.h>

#include <opencv2/core.hpp>
#include <set>

#include "whimbrel/lab/trail/lab.h"
#include "whimbrel/lab/trail/labels.h"
#include "whimbrel/lab/trial.h"
#include "whimbrel/sim/camera.h"
#include "whimbrel/sim/sonar.h"
#include "whimbrel/skills/trail/pilot.h"
#include "whimbrel/world/generate/forest/forest.h"

namespace whimbrel::trail {
namespace {

class NoisyLabels : public Skill {
 public:
  NoisyLabels(const Scenario& scenario, const Body& truth)
      : map_(std::any_cast<const TrailMap&>(scenario.truth)),
        labeller_(map_),
        truth_(truth),
        pilot_(scenario.goal, {}) {}

  Needs needs() const override { return {.launch_height_m = 1.4}; }

  Decision decide(const Observation& observation) override {
    const Pose& X_WB = truth_.state().X_WB;
    const double height_m = X_WB.position.z() - map_.nearest(X_WB.position.head<2>()).station->point_W.z();
    Sight sight{observation.estimate->X_WB.position, yaw_of(observation.estimate->X_WB.rotation),
                labeller_.label(X_WB.position, yaw_of(X_WB.rotation), height_m).values};
    error_rad_ = 0.7 * error_rad_ + random_.normal(0, radians(3));
    for (int i = kLeftmost; i < kHeight; ++i)
      sight.values[i] = sight.value(i) + error_rad_ + random_.normal(0, radians(1));
    for (const int i : {kHeight, kHeadroom, kHurdle})
      sight.values[i] = sight.value(i) + random_.normal(0, 0.15);
    const Decision decision = pilot_.decide(observation, late_ ? &*late_ : nullptr);
    late_ = sight;
    statuses.insert(decision.status);
    return decision;
  }

  std::set<std::string> statuses;

 private:
  const TrailMap& map_;
  Labeller labeller_;
  const Body& truth_;
  Pilot pilot_;
  std::optional<Sight> late_;
  Random random_{0, "errors"};
  double error_rad_ = 0;
};

struct Flown {
  Trial trial;
  std::set<std::string> statuses;
};

Flown fly_by_labels(const Scenario& scenario) {
  SimVehicle vehicle(scenario.scene, scenario.start, scenario.sim, scenario.random);
  const auto skill = std::make_shared<NoisyLabels>(scenario, vehicle.truth());
  const FlightResult result =
      fly(vehicle, skill, scenario.goal,
          {.limits = {.duration_s = scenario.timeout_s}, .land_at_end = false, .should_stop = [&] {
             return vehicle.truth().collision().has_value();
           }});
  return {judge(scenario, vehicle.truth(), result), skill->statuses};
}

Scenario forest_flight(int flight, double length_m) {
  return draw_scenario({.seed = 77, .flight = flight}, {}, length_m);
}

const TrailMap& map_of(const Scenario& scenario) { return std::any_cast<const TrailMap&>(scenario.truth); }

void add_object(Scenario& scenario, Object object) {
  World world = scenario.scene->world();
  world.objects.push_back(std::move(object));
  scenario.scene = std::make_shared<Scene>(std::move(world));
}

TEST(Forest, HasAWindingTrailWithRoomToFlyWhereverItIsPut) {
  for (int seed = 0; seed < 3; ++seed) {
    World world{.objects = {make_flat_ground(Random(0, "ground"))}};
    const ForestOptions options{.start = {{40, -20, 0}, 2.0 * seed}, .length_m = 150, .open_ends = true};
    const TrailMap map = add_forest(world, options, Random(seed, "test"));
    const Scene scene(std::move(world));
    EXPECT_LT((map.start_W() - options.start.position_W).norm(), 0.05);
    EXPECT_NEAR(map.end_W().z(), 0, 0.05);
    EXPECT_NEAR(wrap_angle(map.main().yaw_rad(map.start, map.start + 2) - options.start.yaw_rad), 0, 1e-6);
    EXPECT_TRUE(scene.sweep(map.start_W() + Vec3(0, 0, 1.4), map.end_W() + Vec3(0, 0, 1.4), 0.38));
    for (int i = map.start; i <= map.end; ++i) {
      const Trail::Station& station = map.main().at(i);
      EXPECT_TRUE(station.width_m >= 0.8 && station.width_m <= 3);
      const auto is_free = [&](double height_m) {
        return !scene.nearest(station.point_W + Vec3(0, 0, height_m), 0.45);
      };
      EXPECT_TRUE(is_free(0.7) || is_free(1.6)) << seed << " " << i;
    }
  }
}

TEST(Forest, ShowsItsTrailWhereTheMapHasIt) {
  const auto [world, map] = generate_forest({.length_m = 30, .plain = true}, Random(1, "test"));
  World floor{.light = {.shadows = false}};
  std::ranges::copy_if(world.objects, std::back_inserter(floor.objects),
                       [](auto& object) { return object.kind == Kind::kGround; });
  const Scene scene(floor);
  const auto colour_at = [&](const Vec3& point_W) {
    const Pose X_WC{point_W + Vec3(0, 0, 1), from_roll_pitch_yaw(0, kPi / 2, 0)};
    return cv::mean(render(scene, floor.light, X_WC, {.lens = {8, 8, 0.4}, .auto_exposure = false}).rgb);
  };
  const cv::Scalar trail = colour_at(map.start_W());
  EXPECT_GT(cv::norm(trail - colour_at(map.start_W() + Vec3(0, 2.2, 0))),
            2 * cv::norm(trail - colour_at(map.end_W())));
}

TEST(TrailLabels, SayWhereTheTrailRunsAndForks) {
  TrailMap map{.trails = {{}, {.fork = 60}}};
  for (int i = 0; i < 100; ++i) {
    map.trails[0].stations.push_back({.point_W = {0.5 * i, 0, 0.05 * i}});
    map.trails[1].stations.push_back({.point_W = Vec3(30, 0, 3) + 0.5 * i * Vec3(0.6, 0.8, 0)});
  }
  map.trails[0].stations[26].headroom_m = 1.5;
  const Labeller labeller(map);
  const auto [direction, values] = labeller.label({10, -0.5, 2}, radians(-30), 1);
  EXPECT_EQ(direction, kLeft);
  EXPECT_NEAR(*values[kOffset], 0.5, 1e-6);
  EXPECT_NEAR(*values[kLeftmost + 1], radians(30) + std::asin(0.1), 1e-3);
  EXPECT_NEAR(*values[kSlope], 0.1, 1e-6);
  EXPECT_EQ(values[kHeadroom], 1.5);
  EXPECT_EQ(values[kFork], 0);
  EXPECT_EQ(labeller.label({10, 0, 2}, kPi + radians(20), 1).direction, kRight);
  EXPECT_EQ(labeller.label({10, -6, 2}, 0, 1).values[kOnTrail], 0);
  const Values fork = labeller.label({28, 0, 4}, 0, 1).values;
  EXPECT_EQ(fork[kFork], 1);
  EXPECT_GT(*fork[kLeftmost + 2], radians(35));
  EXPECT_NEAR(*fork[kRightmost + 2], 0, 1e-6);
}

TEST(Sonar, HearsAThinPoleInItsConeButNotTheGround) {
  const Random random(0, "test");
  const Scene scene({.objects = {make_flat_ground(random), make_pole({{3, 0.5, 0}}, 4, 0.04, random)}});
  int heard = 0;
  for (int i = 0; i < 50; ++i) {
    heard += std::abs(ping_forward(scene, {{0, 0, 1}}, 0.02, random.fork("ping", i)) - 3) < 0.25 ? 1 : 0;
    EXPECT_TRUE(std::isinf(
        ping_forward(scene, {{0, 0, 1}, from_roll_pitch_yaw(0, 0.1, -0.4)}, 0.02, random.fork("ping", i))));
  }
  EXPECT_GE(heard, 40);
}

TEST(TrailPilot, FollowsTrailsByTheTargetOrARoute) {
  for (int flight = 0; flight < 4; ++flight) {
    const auto [trial, statuses] = fly_by_labels(forest_flight(flight, 300));
    EXPECT_EQ(trial.outcome, Outcome::kReached) << flight << ": " << trial.cause;
    EXPECT_LT(trial.duration_s, 120) << flight;
    EXPECT_FALSE(statuses.contains("going back")) << flight;
  }
}

TEST(TrailPilot, ComesBackFromADeadEndAndTakesTheOtherWay) {
  Scenario scenario = forest_flight(0, 130);
  ASSERT_FALSE(map_of(scenario).branches().empty());
  const Trail& branch = map_of(scenario).branches().front();
  scenario.goal.route_W = {map_of(scenario).main().spot(branch.fork - 10), branch.spot(0), branch.spot(20)};
  const auto [trial, statuses] = fly_by_labels(scenario);
  EXPECT_TRUE(statuses.contains("going back"));
  EXPECT_EQ(trial.outcome, Outcome::kReached) << trial.cause;
}

TEST(TrailPilot, StopsWhereTheTrailEndsAndDoesNotTurnBack) {
  Scenario scenario = forest_flight(1, 24);
  scenario.goal.target_W = {100, 0};
  const auto [trial, statuses] = fly_by_labels(scenario);
  EXPECT_EQ(trial.cause, "lost the trail");
  const Trail& main = map_of(scenario).main();
  EXPECT_LT((trial.track.back().X_WB.position.head<2>() - main.spot(main.last())).norm(), 4);
}

TEST(TrailPilot, FindsATrailThatItStartsAskewOf) {
  Scenario scenario = forest_flight(2, 24);
  scenario.start.rotation = from_roll_pitch_yaw(0, 0, radians(170));
  EXPECT_EQ(fly_by_labels(scenario).trial.outcome, Outcome::kReached);
}

TEST(TrailPilot, GoesRoundATrunkOnTheTrailOnlyThanksToItsRangeSensor) {
  Scenario scenario = forest_flight(1, 24);
  add_object(scenario, make_pole({map_of(scenario).main().at(map_of(scenario).start + 20).point_W}, 5, 0.2,
                                 Random(0, "pole")));
  const Flown flown = fly_by_labels(scenario);
  EXPECT_EQ(flown.trial.outcome, Outcome::kReached) << flown.trial.cause;
  scenario.sim.range_forward = false;
  EXPECT_EQ(fly_by_labels(scenario).trial.outcome, Outcome::kCollided);
}

TEST(TrailPilot, GivesUpAtAWall) {
  Scenario scenario = forest_flight(2, 24);
  const Trail& main = map_of(scenario).main();
  const int at = map_of(scenario).start + 20;
  add_object(scenario, make_wall({main.at(at).point_W - Vec3(0, 0, 0.5), main.yaw_rad(at - 4, at) + kPi / 2},
                                 30, 5, Random(0, "wall")));
  const Trial trial = fly_by_labels(scenario).trial;
  EXPECT_EQ(trial.outcome, Outcome::kAborted) << trial.cause;
}

}  // namespace
}  // namespace whimbrel::trail
