#include "world/sdf/sdf_fixture.h"

namespace whimbrel {
namespace {

TEST(GazeboModels, StandAtTheirTrueSizeWithTheirTextures) {
  if (!test_data()) GTEST_SKIP() << "WHIMBREL_TEST_DATA is not set";
  setenv("GZ_SIM_RESOURCE_PATH", "", 1);
  setenv("GAZEBO_MODEL_PATH", (*test_data() / "gazebo-models").c_str(), 1);
  // Worked out from the files' own vertices, node transforms and units, without Assimp or libsdformat.
  const std::vector<std::tuple<std::string, Vec3, Vec3>> models = {
      {"apartment", {-10.129, -11.135, -0.011}, {10.129, 11.135, 14.793}},
      {"cardboard_box", {-0.250, -0.200, 0.000}, {0.250, 0.200, 0.300}},
      {"house_1", {-8.642, -6.840, -0.000}, {7.848, 6.090, 7.687}},
      {"house_2", {-5.149, -4.110, -0.036}, {7.562, 5.662, 7.190}},
      {"nist_stairs_120", {-0.590, -0.590, 0.200}, {0.590, 0.590, 1.030}},
      {"oak_tree", {-5.921, -4.186, -0.070}, {4.690, 4.304, 6.528}},
      {"pine_tree", {-1.586, -1.586, 0.000}, {1.586, 1.586, 5.078}},
      {"school", {-16.508, -11.115, 0.000}, {16.508, 6.409, 14.240}},
      {"bus", {-1.354, -6.295, -0.001}, {1.354, 6.191, 3.698}},
      {"suv", {-2.443, -1.268, -0.008}, {2.577, 1.336, 2.148}},
      {"grey_wall", {-3.75, -0.1, 0}, {3.75, 0.1, 2.8}},
      {"asphalt_plane", {-10, -10, -0.05}, {10, 10, 0.05}}};
  for (const auto& [name, low, high] : models) {
    Eigen::AlignedBox3d box;
    bool has_leaves = false;
    for (const Object& object : load_sdf_model(name, {})) {
      if (!object.visible) continue;
      box.extend(bounds_of(object));
      for (const Mesh& mesh : *object.shape) {
        EXPECT_TRUE(mesh.material.albedo && !mesh.uvs.empty()) << object.name;
        has_leaves = has_leaves || mesh.material.cut_out;
      }
    }
    EXPECT_TRUE(spans(box, low, high, 0.005)) << name;
    EXPECT_EQ(has_leaves, name.ends_with("_tree")) << name;
  }
}

TEST(GazeboModels, LoadInEverySdfVersion) {
  if (!test_data()) GTEST_SKIP() << "WHIMBREL_TEST_DATA is not set";
  const fs::path stairs = *test_data() / "gazebo-models/nist_stairs_120";
  const Eigen::AlignedBox3d newest = bounds_of(load_sdf(stairs).objects.at(0));
  for (const char* file : {"model-1_2.sdf", "model-1_3.sdf", "model-1_4.sdf"}) {
    EXPECT_TRUE(spans(bounds_of(load_sdf(stairs / file).objects.at(0)), newest.min(), newest.max())) << file;
  }
}

}  // namespace
}  // namespace whimbrel
