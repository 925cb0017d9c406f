// The camera against Embree's rays, which share none of its code, with each instruction set.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <opencv2/core.hpp>

#include "support/boxes.h"
#include "whimbrel/sim/camera.h"

namespace whimbrel {
namespace {

// Balls of many sizes, some mirrored or squashed, and a cloud of cards with holes in them.
World jumble() {
  Random random(1, "jumble");
  const auto any_point = [&](double size) {
    return Vec3{random.uniform(-size, size), random.uniform(-size, size), random.uniform(0, size)}
        .cast<float>()
        .eval();
  };
  Mesh ball;
  add_ellipsoid(ball, Point::Zero(), Point::Ones(), 24);
  ball.normals.clear();
  cv::Mat holes(8, 8, CV_8UC4, cv::Scalar::all(255));
  holes({2, 1, 4, 5}) = cv::Scalar(255, 255, 255, 0);
  Mesh cards{.material = {.albedo = std::make_shared<Texture>(holes), .cut_out = true}};
  for (int i = 0; i < 600; ++i) add_card(cards, any_point(12), any_point(2), any_point(2));
  World world = world_with({{.shape = std::make_shared<Shape>(Shape{cards})}});
  for (const auto shape = std::make_shared<Shape>(Shape{ball}); world.objects.size() < 80;) {
    const Point size = any_point(1.5);
    world.objects.push_back({.shape = shape,
                             .X_WO = Eigen::Translation3f(any_point(20)) *
                                     Eigen::AngleAxisf(1, any_point(1).normalized()) * Eigen::Scaling(size)});
  }
  return world;
}

struct Seen {
  int object = -1;
  double distance = std::numeric_limits<double>::infinity();
  Vec3 normal_W = Vec3::Zero();
};

Seen trace(const Scene& scene, const Vec3& from, const Vec3& way) {
  const Point o = from.cast<float>();
  const Point d = way.cast<float>();
  RTCRayHit query{.ray = {o.x(), o.y(), o.z(), 0.01F, d.x(), d.y(), d.z(), 0, 1e5F, ~0U},
                  .hit = {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
  rtcIntersect1(scene.visible(), &query);
  if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return {};
  const Scene::Part& part = scene.visible_part(query.hit.instID[0], query.hit.geomID);
  const Vec3 normal = (part.normal_to_world * Point(query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z))
                          .cast<double>()
                          .normalized();
  return {part.object, query.ray.tfar, normal.dot(way) > 0 ? Vec3(-normal) : normal};
}

template <class Work>
void with_each_instruction_set(const Work& work) {
  for (const int64_t disabled : {int64_t{HWY_AVX2} * 2 - 1, int64_t{HWY_AVX2} - 1, int64_t{0}}) {
    hwy::DisableTargets(disabled);
    work();
  }
}

TEST(CameraRays, DepthsIdsAndShadowsAreThoseOfRays) {
  const Scene scene(jumble());
  const Light light{.sun = Colour::Constant(9),
                    .ambient_from_sky = Colour::Zero(),
                    .ambient_from_ground = Colour::Zero(),
                    .horizon = Colour::Zero()};
  const Pinhole lens{83, 69, 1.9};
  for (const Pose& X_WC : {Pose{{-3, 1, 2}, from_roll_pitch_yaw(0.4, 0.1, 0.3)},
                           Pose{{25, -30, 14}, from_roll_pitch_yaw(-0.1, 0.3, 2.2)}}) {
    cv::Mat1i objects(lens.height, lens.width);
    cv::Mat1f nearness(objects.size());
    cv::Mat1b lit(objects.size());
    cv::Mat1b facing(objects.size());
    for (int row = 0; row < lens.height; ++row) {
      for (int column = 0; column < lens.width; ++column) {
        const Vec3 ray = X_WC.rotation * lens.unproject(column + 0.5, row + 0.5);
        const Seen seen = trace(scene, X_WC.position, ray);
        objects(row, column) = seen.object;
        nearness(row, column) = 1 / seen.distance;
        facing(row, column) = seen.normal_W.dot(light.towards_sun) > 0.1 ? 255 : 0;
        if (facing(row, column) == 0) continue;
        const Vec3 above =
            X_WC.position + seen.distance * ray + (0.004 + 2e-4 * seen.distance) * seen.normal_W;
        lit(row, column) = trace(scene, above, light.towards_sun).object < 0 ? 255 : 0;
      }
    }
    ASSERT_GT(cv::countNonZero(facing & ~lit), 50);
    with_each_instruction_set([&] {
      const Rendering frame = render(scene, light, X_WC, {.lens = lens, .auto_exposure = false});
      cv::Mat green;
      cv::extractChannel(frame.rgb, green, 1);
      // A pixel's centre may lie on an edge.
      EXPECT_LE(cv::countNonZero(frame.objects != objects), 2);
      EXPECT_LE(cv::countNonZero(cv::abs(1 / frame.depth_m - nearness) > 1e-4 * nearness), 3);
      EXPECT_LE(cv::countNonZero(facing & ((green > 128) != lit)), 3);
    });
  }
}

TEST(CameraRays, NoPixelSlipsBetweenTrianglesHoweverSmall) {
  Mesh ball;
  add_ellipsoid(ball, Point::Zero(), Point::Constant(30), 300);
  const Scene scene({"inside", {{.shape = std::make_shared<Shape>(Shape{ball})}}});
  with_each_instruction_set([&] {
    // From the centre, rows and columns of pixels fall exactly on edges.
    for (const Pose& X_WC : {Pose{}, Pose{{9, 2, 1}, from_roll_pitch_yaw(1, 1.4, 1)}})
      EXPECT_EQ(cv::countNonZero(render(scene, {}, X_WC, {.lens = {301, 201, 2}}).objects), 0);
  });
}

TEST(CameraRays, AMillimetreLayerShowsOnAVastGround) {
  Mesh ground;
  Mesh paint;
  add_card(ground, {-8000, -8000, 0}, {16000, 0, 0}, {0, 16000, 0});
  add_card(paint, {-90, -90, 0.001F}, {180, 0, 0}, {0, 180, 0});
  const Scene scene({"layers",
                     {{.shape = std::make_shared<Shape>(Shape{paint})},
                      {.shape = std::make_shared<Shape>(Shape{ground})}}});
  const Pose X_WC{{3, 7, 20}, from_roll_pitch_yaw(0.3, 1.2, 0.7)};
  EXPECT_EQ(cv::countNonZero(render(scene, {}, X_WC, {.lens = {90, 70, 1}}).objects), 0);
}

TEST(CameraRays, BrokenTrianglesAndEmptyWorldsSpoilNothing) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  Mesh broken{.positions = {{2, 0, 0}, {2, 1, 0}, {2, 2, 0}, {nan, 0, 1}}};
  broken.triangles.assign(200, {0, 1, 2});
  broken.triangles.insert(broken.triangles.end(), {{0, 0, 0}, {0, 1, 1}, {0, 1, 3}});
  const Scene scene({"broken", {{.shape = std::make_shared<Shape>(Shape{broken})}}});
  const CameraOptions camera{.lens = {21, 21, 1}};
  const cv::Mat sky = render(Scene(World{}), {}, {}, camera).rgb;
  EXPECT_GT(cv::mean(sky)[2], 100);
  EXPECT_EQ(cv::norm(render(scene, {}, {}, camera).rgb, sky), 0);
}

}  // namespace
}  // namespace whimbrel
