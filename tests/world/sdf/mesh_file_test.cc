#include <fmt/ranges.h>

#include <numeric>

#include "world/sdf/sdf_fixture.h"

namespace whimbrel {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string mesh_model(const std::string& file) { return model_of("<mesh><uri>" + file + "</uri></mesh>"); }

TEST_F(Sdf, CornersAreSharedOnlyIfAlikeInEveryWay) {
  const std::string square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nf 1/1 2/1 3/1\n";
  folder.write("worlds/whole.obj", square + "f 1/1 3/1 4/1\n");
  folder.write("worlds/seamed.obj", square + "f 1/2 3/1 4/1\n");
  const Mesh whole = load(mesh_model("whole.obj")).objects.at(0).shape->at(0);
  EXPECT_EQ(whole.positions.size(), 4);
  EXPECT_EQ(whole.positions[whole.triangles.at(1)[1]], Eigen::Vector3f(1, 1, 0));
  EXPECT_EQ(load(mesh_model("seamed.obj")).objects.at(0).shape->at(0).positions.size(), 5);
}

TEST_F(Sdf, LikePrimitivesShareAShape) {
  const auto ball = [](const char* radius) {
    return model_of(fmt::format("<sphere><radius>{}</radius></sphere>", radius));
  };
  const World world = load(ball("1") + ball("1") + ball("1.0001"));
  EXPECT_EQ(world.objects.at(0).shape, world.objects.at(1).shape);
  EXPECT_NE(world.objects.at(0).shape, world.objects.at(2).shape);
}

TEST_F(Sdf, AVertexThatIsNotFiniteIsRefused) {
  for (const char* number : {"nan", "inf"}) {
    folder.write("worlds/a.obj", fmt::format("v 0 0 0\nv 1 {} 0\nv 0 0 3\nf 1 2 3\n", number));
    EXPECT_THAT(refusal(mesh_model("a.obj")), HasSubstr("a.obj has a vertex that is not finite"));
  }
}

TEST_F(Sdf, AMeshOfTooManyTrianglesIsRefusedUnread) {
  const uint32_t count = 50'000'001;
  const std::string header = std::string(80, ' ') + std::string(reinterpret_cast<const char*>(&count), 4);
  fs::resize_file(folder.write("worlds/a.stl", header), 84 + uint64_t{50} * count);  // It is sparse.
  folder.write("worlds/a.gltf", R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"componentType": 5126, "count": 900000000, "type": "VEC3"}]})");
  for (const char* file : {"a.stl", "a.gltf"})
    EXPECT_THAT(refusal(mesh_model(file)),
                AllOf(HasSubstr(file), HasSubstr("more than 50 million triangles")));
  fs::resize_file(folder.write("worlds/a.obj", ""), 5'000'000'000);
  EXPECT_THAT(refusal(mesh_model("a.obj")), HasSubstr("larger than 4 GB"));
}

TEST_F(Sdf, TooManyCopiesOfAMeshAreRefused) {
  folder.write("worlds/a.bin", std::string(36, '\0'));
  folder.write("worlds/many.bin", std::string(3'000'000, '\0'));
  const auto gltf = [](int copies) {
    std::vector<int> ids(copies);
    std::iota(ids.begin(), ids.end(), 0);
    return fmt::format(
        R"({{"asset": {{"version": "2.0"}}, "scene": 0, "scenes": [{{"nodes": [{}]}}], "nodes": [{}],
      "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1}}]}}],
      "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}},
                    {{"bufferView": 1, "componentType": 5121, "count": 3000000, "type": "SCALAR"}}],
      "bufferViews": [{{"buffer": 0, "byteLength": 36}}, {{"buffer": 1, "byteLength": 3000000}}],
      "buffers": [{{"uri": "a.bin", "byteLength": 36}}, {{"uri": "many.bin", "byteLength": 3000000}}]}})",
        fmt::join(ids, ","), fmt::join(std::vector<std::string>(copies, R"({"mesh": 0})"), ","));
  };
  folder.write("worlds/a.gltf", gltf(51));
  EXPECT_THAT(refusal(mesh_model("a.gltf")), HasSubstr("more than 50 million triangles"));
  folder.write("worlds/a.gltf", gltf(1));
  std::string visuals;
  for (int i = 0; i <= 1000; ++i)
    visuals +=
        fmt::format("<visual name='v{}'><geometry><mesh><uri>a.gltf</uri></mesh></geometry></visual>", i);
  EXPECT_THAT(refusal("<model name='m'><link name='l'>" + visuals + "</link></model>"),
              AllOf(HasSubstr("v1000"), HasSubstr("1000 million")));
}

}  // namespace
}  // namespace whimbrel
