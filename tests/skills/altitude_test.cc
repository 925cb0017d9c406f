// The altitude laws, flown on a point mass with the exact depth of a few boxes in place of a network.

#include <gtest/gtest.h>

#include <limits>
#include <opencv2/core.hpp>

#include "whimbrel/skills/altitude/gap.h"
#include "whimbrel/skills/altitude/law.h"
#include "whimbrel/skills/levelling.h"

namespace whimbrel::altitude {
namespace {

using Block = Eigen::AlignedBox3d;

const Pinhole kLens{32, 24, kPi / 2};
const Block kGround(Vec3(-1e3, -1e3, -1), Vec3(1e3, 1e3, 0));

double distance_along(const std::vector<Block>& boxes, const Vec3& from, const Vec3& ray, double most) {
  const double* origin = from.data();
  const double* direction = ray.data();
  for (const Block& box : boxes) {
    double enter = 0;
    double leave = most;
    const double* low = box.min().data();
    const double* high = box.max().data();
    for (int axis = 0; axis < 3; ++axis) {
      const double a = (low[axis] - origin[axis]) / direction[axis];
      const double b = (high[axis] - origin[axis]) / direction[axis];
      enter = std::max(enter, std::min(a, b));
      leave = std::min(leave, std::max(a, b));
    }
    if (enter > 0 && enter <= leave) most = enter;
  }
  return most;
}

struct Course {
  std::vector<Block> boxes;
  Vec3 start{-40, 0, 1.5};
  Goal goal;
  Options options;
  bool rangefinder = true;
  double beam_m = 40;
  std::vector<Block> phantoms;  // Only the camera sees them.
  double depth_bias = 1;
  double error_scale = 0.1;
  double start_s = 0;

  struct Flight {
    Move last;
    Vec3 end;
    double clearance_m = std::numeric_limits<double>::infinity();
    double peak_m = 0;
    double time_s = 0;
  };

  Sight look(const Pose& X_RC) const {
    cv::Mat_<float> log_depth(kLens.height, kLens.width);
    for (int row = 0; row < kLens.height; ++row) {
      for (int column = 0; column < kLens.width; ++column) {
        double depth = 45;
        for (const double corner : {0.0, 1.0}) {
          const Vec3 ray = X_RC.rotation * kLens.unproject(column + corner, row + 0.99);
          depth =
              distance_along(phantoms, X_RC.position, ray, distance_along(boxes, X_RC.position, ray, depth));
        }
        log_depth(row, column) = static_cast<float>(std::log(depth * depth_bias));
      }
    }
    const cv::Mat_<float> log_scale(log_depth.size(), static_cast<float>(std::log(error_scale)));
    return {{.maps = {{"depth", {log_depth, log_scale}}}},
            0,
            X_RC.position.z() > 30 ? 1.F : 0.F,
            kLens,
            X_RC,
            Quat::Identity(),
            true};
  }

  Flight fly() {
    boxes.push_back(kGround);
    const std::unique_ptr<Law> law = make_map_law(goal, options);
    Flight flight;
    Situation now{.X_RB = {start}};
    now.time_s = start_s;
    for (; flight.last.state == Decision::State::kFlying && now.time_s < start_s + 200; now.time_s += 0.1) {
      Vec3& p_RB = now.X_RB.position;
      const double range_m = distance_along(boxes, p_RB, {1e-9, 1e-9, -1}, beam_m);
      if (rangefinder) now.surface_R = p_RB - range_m * Vec3::UnitZ();
      now.surface_met = rangefinder && range_m < beam_m;
      flight.last = law->move(look(now.X_RB), now);
      now.velocity_R += 0.3 * (flight.last.velocity_R - now.velocity_R);
      p_RB += 0.1 * now.velocity_R;
      now.X_RB.rotation = now.X_RB.rotation.slerp(0.3, from_roll_pitch_yaw(0, 0, flight.last.yaw_rad));
      for (const Block& box : boxes)
        flight.clearance_m = std::min(flight.clearance_m, box.exteriorDistance(p_RB));
      flight.peak_m = std::max(flight.peak_m, p_RB.z());
    }
    flight.end = now.X_RB.position;
    flight.time_s = now.time_s;
    return flight;
  }
};

Block block(double from_x, double to_x, double height, double from_y = -30, double to_y = 30) {
  return {Vec3(from_x, from_y, 0), Vec3(to_x, to_y, height)};
}

TEST(MapLaw, ClearsABuildingCloselyEvenWhenDepthIsMisjudged) {
  for (const double bias : {0.8, 1.0, 1.25}) {
    const auto flight = Course{.boxes = {block(-28, -16, 12)}, .depth_bias = bias}.fly();
    EXPECT_EQ(flight.last.state, Decision::State::kArrived) << bias;
    EXPECT_GT(flight.clearance_m, 0.7) << bias;
    EXPECT_LT(flight.peak_m, 14) << bias;
    EXPECT_LT(flight.end.z(), 9) << bias;
  }
}

TEST(MapLaw, DoesNotSinkOntoARoofThatHasLeftTheView) {
  const auto flight = Course{.boxes = {block(-34, -32, 14), block(-32, -8, 11)}, .rangefinder = false}.fly();
  EXPECT_EQ(flight.last.state, Decision::State::kArrived);
  EXPECT_GT(flight.clearance_m, 0.7);
}

TEST(MapLaw, ComesDownFromHighToWithinTenMetres) {
  const auto flight = Course{.boxes = {block(-5, 5, 18)}, .start = {-30, 0, 150}}.fly();
  EXPECT_EQ(flight.last.state, Decision::State::kArrived);
  EXPECT_LT(flight.end.z(), 28);
  EXPECT_GT(flight.clearance_m, 0.7);
}

TEST(MapLaw, IgnoresAWallBeyondTheTargetAndHonoursTheTargetsHeight) {
  const auto flight =
      Course{.boxes = {block(-20, -6, 9), block(3, 5, 40)}, .goal = {.target_height_m = 2}}.fly();
  EXPECT_EQ(flight.last.state, Decision::State::kArrived);
  EXPECT_LT(flight.peak_m, 11);
  EXPECT_NEAR(flight.end.z(), 2, 0.4);
}

TEST(MapLaw, StopsAboveARoofThatHidesTheTarget) {
  const auto flight = Course{.boxes = {block(-6, 6, 8)}, .goal = {.target_height_m = 2}}.fly();
  EXPECT_EQ(flight.last.status, "the target is beneath a surface");
  EXPECT_GT(flight.clearance_m, 0.4);
}

TEST(MapLaw, DescendsThroughWhatAShortBeamShowsIsNotThere) {
  const auto flight =
      Course{.goal = {.target_height_m = 1.5}, .beam_m = 5, .phantoms = {block(-8, 4, 8)}}.fly();
  EXPECT_EQ(flight.last.state, Decision::State::kArrived);
  EXPECT_GT(flight.peak_m, 8);
}

TEST(MapLaw, StaysPutWhenTheNetworkIsOnlyGuessing) {
  const auto flight = Course{.boxes = {block(-34, -30, 9)}, .depth_bias = 4, .error_scale = 1.5}.fly();
  EXPECT_EQ(flight.last.state, Decision::State::kGaveUp);
  EXPECT_GT(flight.clearance_m, 0.7);
}

TEST(MapLaw, GoesRoundThroughAGapWhenAskedHoweverLateItStarts) {
  const auto flight = Course{.boxes = {block(-20, -19.7, 9, -3, 30), block(-20, -19.7, 9, -30, -5.4)},
                             .start = {-30, 0, 3},
                             .options = {.pass_around = true},
                             .start_s = 300}
                          .fly();
  EXPECT_EQ(flight.last.state, Decision::State::kArrived);
  EXPECT_LT(flight.peak_m, 4);
  EXPECT_GT(flight.clearance_m, 0.55);
}

TEST(MapLaw, ClimbsAfterAllWhenThereIsNoWayRound) {
  const auto flight = Course{.boxes = {block(-20, -19, 6, -90, 90)}, .options = {.pass_around = true}}.fly();
  EXPECT_EQ(flight.last.state, Decision::State::kArrived);
  EXPECT_GT(flight.clearance_m, 0.55);
}

TEST(MapLaw, StopsWhenItGoesBlindThoughTheWayWasSeenToBeFree) {
  Course course{.boxes = {kGround}};
  const std::unique_ptr<Law> law = make_map_law({}, {});
  Situation now{.X_RB = {{-40, 0, 3}}};
  const auto speed_after_a_second = [&] {
    Move move;
    for (int step = 0; step < 10; ++step, now.time_s += 0.1) move = law->move(course.look(now.X_RB), now);
    return move.velocity_R.x();
  };
  EXPECT_GT(speed_after_a_second(), 1);
  course.error_scale = 1.2;
  EXPECT_LE(speed_after_a_second(), 0);
}

TEST(GapSurveyor, MeasuresAGapWhoseWallsSeemThreeTimesNearer) {
  const Course course{.boxes = {block(-8, -7.9, 9, -3, 30), block(-8, -7.9, 9, -30, -5.2)},
                      .depth_bias = 0.33};
  GapSurveyor surveyor;
  for (int step = 0; step < 50; ++step) {
    const Pose X_RC{{-15, -0.08 * step, 3}};
    const auto depth = course.look(X_RC).prediction.maps.at("depth");
    const DepthBands::View view{kLens, X_RC.rotation, cv::Mat_<uint8_t>(depth[0].size(), 1)};
    surveyor.see(DepthBands::from_network(depth[0], depth[1], view, 1), kLens, X_RC);
  }
  ASSERT_TRUE(surveyor.gap());
  EXPECT_NEAR(surveyor.gap()->left.x(), -8, 0.7);
  EXPECT_NEAR(surveyor.gap()->left.y(), -3, 0.25);
  EXPECT_NEAR(surveyor.gap()->right.y(), -5.2, 0.35);
}

TEST(Levelling, PutsTheHorizonOnTheMiddleRow) {
  const Pinhole lens{128, 96, kPi / 2};
  const Quat q_WC = from_roll_pitch_yaw(0.4, 0.25, 2);
  cv::Mat_<cv::Vec3b> tilted(lens.height, lens.width);
  tilted.forEach([&](cv::Vec3b& pixel, const int* at) {
    pixel = cv::Vec3b::all((q_WC * lens.unproject(at[1] + 0.5, at[0] + 0.5)).z() > 0 ? 255 : 0);
  });
  const cv::Mat_<cv::Vec3b> level = level_image(tilted, lens.horizontal_fov_rad, tilt_from_level(q_WC));
  for (const int column : {30, 64, 98}) {
    EXPECT_EQ(level(46, column)[0], 255);
    EXPECT_EQ(level(49, column)[0], 0);
  }
  const auto in_view = cells_in_view(lens, tilt_from_level(q_WC), {32, 24});
  EXPECT_EQ(in_view(0, 16), 0);
  EXPECT_EQ(in_view(23, 16), 1);
}

TEST(ClassLaw, MakesTheStudysOneMoveForEachClass) {
  const Situation now{.X_RB = {{-10, 0, 5}}};
  const auto velocity = [&](float obstacle, float horizon, bool around) {
    return make_class_law({.speed_m_s = 0.3}, {.pass_around = around})
        ->move({.obstacle = obstacle, .horizon = horizon}, now)
        .velocity_R;
  };
  EXPECT_TRUE(velocity(0.2F, 0.1F, false).isApprox(Vec3(0.3, 0, 0)));
  EXPECT_TRUE(velocity(0.7F, 0.1F, false).isApprox(Vec3(0, 0, 0.3)));
  EXPECT_TRUE(velocity(0.1F, 0.7F, false).isApprox(Vec3(0, 0, -0.3)));
  EXPECT_TRUE(velocity(0.7F, 0.1F, true).isApprox(Vec3(0, -0.3, 0)));
}

}  // namespace
}  // namespace whimbrel::altitude
