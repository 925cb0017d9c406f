#include "whimbrel/sim/camera.h"

#include <gtest/gtest.h>
#include <tbb/task_arena.h>

#include <opencv2/core.hpp>

#include "support/boxes.h"
#include "whimbrel/world/generate.h"

namespace whimbrel {
namespace {

const CameraOptions kFixed{.lens = {101, 75, kPi / 2}, .auto_exposure = false};
const Pose kEye{{0, 0, 50}};

Rendering shoot(const World& world, const Pose& X_WC = kEye, const CameraOptions& camera = kFixed) {
  return render(Scene(world), world.light, X_WC, camera);
}

Object wall(const Material& material = {}) {
  return box_object({7, -90, 0}, {8, 90, 120}, Kind::kWall, material);
}

double grey(const cv::Mat& rgb) { return cv::mean(rgb)[1]; }

double deviation(const cv::Mat& rgb) {
  cv::Scalar mean;
  cv::Scalar spread;
  cv::meanStdDev(rgb, mean, spread);
  return spread[1];
}

std::shared_ptr<Texture> chequers(int side, const cv::Vec4b& even, const cv::Vec4b& odd) {
  cv::Mat_<cv::Vec4b> image(side, side);
  image.forEach([&](cv::Vec4b& texel, const int* at) { texel = (at[0] + at[1]) % 2 == 0 ? even : odd; });
  return std::make_shared<Texture>(image);
}

TEST(Camera, AFlatWallHasConstantDepth) {
  const Rendering frame = shoot(world_with({wall()}), {kEye.position, from_roll_pitch_yaw(0.7, 0, 0)});
  EXPECT_LT(cv::norm(frame.depth_m - 7, cv::NORM_INF), 1e-4);
  EXPECT_EQ(cv::countNonZero(frame.objects != 1), 0);
}

TEST(Camera, OcclusionShadesACornerButNoPlane) {
  World world = world_with({wall()});
  world.light.shadows = false;
  const Pose X_WC{{4, 0, 1}};  // The foot of the wall is at row 54.
  const cv::Mat plain = shoot(world, X_WC).rgb;
  world.light.occlusion_m = 0.5F;
  const cv::Mat shaded = shoot(world, X_WC).rgb;
  EXPECT_LT(grey(shaded.row(53)), 0.85 * grey(plain.row(53)));
  EXPECT_LE(cv::norm(shaded.rowRange(0, 40), plain.rowRange(0, 40), cv::NORM_INF), 1);
  EXPECT_LE(cv::norm(shaded.rowRange(68, 75), plain.rowRange(68, 75), cv::NORM_INF), 1);
}

TEST(Camera, AKnownPointLandsOnItsPixel) {
  // Facing north and rolled a quarter turn to the right, the camera's left is up and its up is east.
  // So a point 10 m north, 4 m up and 2 m east is 0.4 focal lengths left of the centre and 0.2 above.
  const World world = world_with({box_object({1.96F, 10, 53.96F}, {2.04F, 10.01F, 54.04F})});
  const Rendering frame =
      shoot(world, {kEye.position, from_roll_pitch_yaw(kPi / 2, 0, kPi / 2)}, {.lens = {400, 300, kPi / 2}});
  std::vector<cv::Point> pixels;
  cv::findNonZero(frame.objects == 1, pixels);
  ASSERT_FALSE(pixels.empty());
  EXPECT_NEAR(cv::mean(pixels)[0] + 0.5, 200 - 0.4 * 200, 0.3);
  EXPECT_NEAR(cv::mean(pixels)[1] + 0.5, 150 - 0.2 * 200, 0.3);
}

TEST(Camera, TheSkyAndWhatIsOutOfRangeHaveNoDepth) {
  CameraOptions camera = kFixed;
  camera.range_m = 6;
  const Rendering frame = shoot(world_with({wall()}), kEye, camera);
  EXPECT_TRUE(std::isinf(frame.depth_m.at<float>(37, 50)));
  EXPECT_EQ(cv::countNonZero(frame.objects != -1), 0);
}

TEST(Camera, AShadowFallsAwayFromTheSun) {
  World world = world_with({box_object({-1, -1, 9}, {1, 1, 10})});
  world.light.towards_sun = Vec3(0, 1, 1).normalized();
  const Pose down{{0, 0, 20}, from_roll_pitch_yaw(0, kPi / 2, 0)};
  const auto south_over_north = [&] {
    const cv::Mat rgb = shoot(world, down).rgb;
    return rgb.at<cv::Vec3b>(37, 74)[1] / static_cast<double>(rgb.at<cv::Vec3b>(37, 26)[1]);
  };
  EXPECT_LT(south_over_north(), 0.75);
  world.light.shadows = false;
  EXPECT_NEAR(south_over_north(), 1, 0.02);
}

TEST(Camera, RaysPassThroughCutOuts) {
  Mesh leaf{.material = {.albedo = chequers(2, {0, 200, 0, 255}, {0, 0, 0, 0}), .cut_out = true}};
  add_card(leaf, {2, 2, 48}, {0, -4, 0}, {0, 0, 4});
  const Rendering frame = shoot(world_with({wall(), {.shape = std::make_shared<Shape>(Shape{leaf})}}));
  EXPECT_NEAR(frame.depth_m.at<float>(20, 25), 2, 1e-4);
  EXPECT_NEAR(frame.depth_m.at<float>(20, 75), 7, 1e-4);
}

TEST(Camera, FineTextureIsFilteredAndCoarseTextureIsNot) {
  const auto contrast = [](int side) {
    return deviation(
        shoot(world_with({wall({.albedo = chequers(side, {0, 0, 0, 255}, {255, 255, 255, 255})})})).rgb);
  };
  EXPECT_LT(contrast(256), 1);
  EXPECT_GT(contrast(2), 15);
}

TEST(Camera, FogFadesAWallToTheHorizonsColour) {
  World world = world_with({wall({.colour = Colour::Zero()})});
  world.light.horizon = Colour::Constant(0.214F);  // Half way up the sRGB scale.
  EXPECT_LT(grey(shoot(world).rgb), 10);
  world.light.visibility_m = 3;
  EXPECT_NEAR(grey(shoot(world).rgb), 128, 3);
}

TEST(Camera, ALampLightsTheNightAndASpotlightBlowsOutTheImage) {
  World world = world_with({wall()});
  world.light = {.sun = Colour::Zero(),
                 .ambient_from_sky = Colour::Zero(),
                 .ambient_from_ground = Colour::Zero(),
                 .horizon = Colour::Zero()};
  EXPECT_LT(grey(shoot(world).rgb), 2);
  world.light.lamps = {{.position_W = {-1, 0, 50}}};
  EXPECT_GT(grey(shoot(world).rgb), 40);
  world.light.lamps = {
      {.position_W = {5, 0, 50}, .direction_W = -Vec3::UnitX(), .cone_half_angle_rad = 0.5, .glare = 1}};
  EXPECT_GT(cv::countNonZero(shoot(world).rgb.reshape(1) == 255), 0.15 * 3 * 101 * 75);
}

TEST(Camera, NoiseExposureAndBlurHaveTheirStatedSize) {
  const World plain = world_with({wall()});
  CameraOptions camera = kFixed;
  camera.noise = 5;
  EXPECT_NEAR(deviation(shoot(plain, kEye, camera).rgb), 5, 0.3);
  camera = kFixed;
  camera.exposure = 2;
  EXPECT_NEAR(grey(shoot(plain, kEye, camera).rgb) / grey(shoot(plain).rgb), std::pow(2, 1 / 2.2), 0.04);

  const World patterned = world_with({wall({.albedo = chequers(2, {0, 0, 0, 255}, {255, 255, 255, 255})})});
  camera = kFixed;
  camera.shutter_s = 0.1;
  const double sharp = deviation(shoot(patterned, kEye, camera).rgb);
  EXPECT_LT(
      deviation(render(Scene(patterned), patterned.light, kEye, camera, Random(0, ""), {0, 0, 1.5}).rgb),
      0.5 * sharp);
  camera.blur_px = 2;
  EXPECT_LT(deviation(shoot(patterned, kEye, camera).rgb), 0.5 * sharp);
}

TEST(Camera, TheThreadCountChangesNothing) {
  const auto picture = [] {
    return shoot(generate_world("suburb", Random(4, "test")), {{-60, 0, 15}},
                 {.lens = {160, 120, 1.5}, .noise = 3})
        .rgb;
  };
  EXPECT_EQ(cv::norm(tbb::task_arena(1).execute(picture), tbb::task_arena(2).execute(picture), cv::NORM_INF),
            0);
}

}  // namespace
}  // namespace whimbrel
