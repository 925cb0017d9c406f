#include "whimbrel/world/sdf/export.h"

#include <opencv2/core.hpp>

#include "whimbrel/world/generate.h"
#include "whimbrel/world/scene.h"
#include "whimbrel/world/shapes.h"
#include "world/sdf/sdf_fixture.h"

namespace whimbrel {
namespace {

TEST_F(Sdf, AnExportedWorldReadsBackWithTheSameSurfaces) {
  const Scene original(generate_world("suburb", Random(1, "export")));
  const Scene copy(load_sdf(export_sdf(original.world(), folder.path())));
  EXPECT_TRUE(copy.world().light.sun.isApprox(original.world().light.sun, 1e-4F));
  EXPECT_TRUE(copy.world().light.towards_sun.isApprox(original.world().light.towards_sun, 1e-4));
  Random random(1, "points");
  int on_obstacles = 0;
  for (int i = 0; i < 2000; ++i) {
    const Vec2 point_W(random.uniform(-70, 70), random.uniform(-70, 70));
    const Hit expected = original.top_at(point_W).value();
    const Hit found = copy.top_at(point_W).value();
    const Kind kind = original.world().objects[expected.object].kind;
    ASSERT_NEAR(found.point_W.z(), expected.point_W.z(), 0.01) << point_W.transpose();
    EXPECT_EQ(copy.world().objects[found.object].kind, kind);
    on_obstacles += static_cast<int>(kind != Kind::kGround);
  }
  EXPECT_GT(on_obstacles, 100);
}

TEST_F(Sdf, ExportKeepsTexturesColoursAndShearedShapes) {
  cv::Mat image(4, 4, CV_8UC4);
  cv::randu(image, 0, 255);
  Mesh card{
      .material = {.colour = {0.5F, 0.25F, 1}, .albedo = std::make_shared<Texture>(image), .cut_out = true}};
  add_card(card, {0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0.25F, 0}, {0.75F, 0.5F});
  Object object{.name = "<a & b>", .shape = std::make_shared<Shape>(Shape{card})};
  object.X_WO.linear() << -1, 0, 2, 0, 1, 0, 0, 0, 1;
  const World copy = load_sdf(export_sdf({.objects = {object}}, folder.path()));
  ASSERT_EQ(copy.objects.size(), 1);
  EXPECT_TRUE(spans(bounds_of(copy.objects[0]), {-1, 0, 0}, {2, 0, 1}));
  const Mesh& mesh = copy.objects[0].shape->at(0);
  EXPECT_TRUE(mesh.material.cut_out && mesh.material.colour.isApprox(card.material.colour));
  EXPECT_EQ(cv::norm(mesh.material.albedo->image(), image), 0);
  EXPECT_EQ(mesh.uvs[mesh.triangles[0][0]], card.uvs[card.triangles[0][0]]);
}

}  // namespace
}  // namespace whimbrel
