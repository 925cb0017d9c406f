#include "whimbrel/world/generate.h"

#include <gmock/gmock.h>

#include <future>
#include <map>
#include <set>

#include "support/files.h"
#include "whimbrel/world/generate/props.h"
#include "whimbrel/world/scene.h"
#include "whimbrel/world/shapes.h"

namespace whimbrel {
namespace {

using testing::HasSubstr;

// Of every vertex, pose, colour and texture.
uint64_t fingerprint(const World& world) {
  uint64_t hash = 0;
  const auto add = [&](const void* data, size_t bytes) {
    hash = Random::mix(hash + std::hash<std::string_view>()({static_cast<const char*>(data), bytes}));
  };
  for (const Object& object : world.objects) {
    add(object.X_WO.data(), sizeof(object.X_WO));
    for (const Mesh& mesh : *object.shape) {
      add(mesh.positions.data(), mesh.positions.size() * sizeof(Point));
      add(mesh.material.colour.data(), sizeof(Colour));
      if (mesh.material.albedo) add(mesh.material.albedo->image().data, 4);
    }
  }
  return hash;
}

double volume_of(const Mesh& mesh) {
  double volume = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    volume += mesh.positions[a].dot(mesh.positions[b].cross(mesh.positions[c])) / 6;
  }
  return volume;
}

// A BMP file of one colour. The width is a multiple of four.
std::string bitmap(int width, int height, char red, char green, char blue) {
  const std::array<int32_t, 13> header = {54 + 3 * width * height, 0, 54, 40, width, height, 1 + (24 << 16)};
  std::string bytes = "BM" + std::string(reinterpret_cast<const char*>(header.data()), sizeof(header));
  for (int i = 0; i < width * height; ++i) bytes += {blue, green, red};
  return bytes;
}

TEST(Shapes, SolidsAreClosedAndFaceOutwards) {
  std::array<Mesh, 3> meshes;
  add_box(meshes[0], {1, 1, 1}, {2, 3, 4});
  add_cylinder(meshes[1], {1, 0, 0}, {1, 3, 4}, 2, 0, 200);
  add_ellipsoid(meshes[2], {5, 0, 1}, {1, 2, 3}, 100);
  EXPECT_NEAR(volume_of(meshes[0]), 6, 1e-4);
  EXPECT_NEAR(volume_of(meshes[1]), kPi * 4 * 5 / 3, 0.02);
  EXPECT_NEAR(volume_of(meshes[2]), 4 * kPi * 6 / 3, 0.1);
}

class EachKind : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Worlds, EachKind, testing::ValuesIn(world_kinds()));

TEST_P(EachKind, DependsOnTheSeedAloneWhateverTheThreads) {
  const auto make = [](int seed) { return fingerprint(generate_world(GetParam(), Random(seed, "test"))); };
  std::future<uint64_t> rival = std::async(std::launch::async, make, 1);
  const uint64_t first = make(1);
  EXPECT_EQ(first, rival.get());
  EXPECT_NE(first, make(2));
  EXPECT_EQ(first, make(1));
}

TEST_P(EachKind, HasSoundObstaclesStandingOnGroundThatReachesTheHorizon) {
  for (int seed = 0; seed < 3; ++seed) {
    const Scene scene(generate_world(GetParam(), Random(seed, "test")));
    World bare = scene.world();
    std::erase_if(bare.objects, [](const Object& object) { return object.kind != Kind::kGround; });
    const Scene ground(bare);
    EXPECT_TRUE(ground.top_at({5000, -5000}));
    std::map<Kind, int> counts;
    for (const Object& object : scene.world().objects) {
      SCOPED_TRACE(object.name);
      for (const Mesh& mesh : *object.shape) {
        ASSERT_EQ(mesh.uvs.size(), mesh.positions.size());
        ASSERT_TRUE(mesh.material.colour.allFinite());
        for (const Point& normal : mesh.normals) ASSERT_NEAR(normal.squaredNorm(), 1, 1e-3);
      }
      const Vec3 foot_W = object.X_WO.translation().cast<double>();
      if (object.kind == Kind::kGround || foot_W.norm() > 130) continue;
      ++counts[object.kind];
      EXPECT_LE(foot_W.head<2>().cwiseAbs().maxCoeff(), kWorldHalfSizeM);
      EXPECT_LE(foot_W.z(), ground.top_at(foot_W.head<2>())->point_W.z() + 0.01);
      EXPECT_LE(bounds_of(object).max().z() - foot_W.z(), 30.01);
    }
    for (const Kind kind : {Kind::kBuilding, Kind::kTree, Kind::kWall, Kind::kPole}) {
      EXPECT_GT(counts[kind], 0) << name_of(kind);
    }
  }
}

TEST(Props, HaveTheSizeAskedFor) {
  const Place place{{10, -20, 2}, kPi / 2};
  for (int seed = 0; seed < 6; ++seed) {
    const Random random(seed, "test");
    const Eigen::AlignedBox3d building = bounds_of(make_building(place, 30, 12, 9.5, random));
    EXPECT_LT((building.min() - Vec3(4, -35, 2)).norm(), 1e-3);
    EXPECT_LT((building.max() - Vec3(16, -5, 11.5)).norm(), 1e-3);
    EXPECT_NEAR(bounds_of(make_bus(place, 12, 3, random)).sizes().y(), 12, 1e-3);
    for (const Object& thing :
         {make_tree(place, 4, random), make_bus(place, 12, 4, random), make_wall(place, 8, 4, random),
          make_pole(place, 4, 0.1, random), make_lamp_post(place, 4, random)}) {
      EXPECT_NEAR(bounds_of(thing).max().z(), 6, 1e-3) << thing.name;
    }
  }
}

TEST(Lights, NightLightsTheLampPosts) {
  World world;
  for (int i = 0; i < 10; ++i)
    world.objects.push_back(make_lamp_post({{20.0 * i, 0, 0}}, 6, Random(i, "test")));
  const auto light = [&](const char* kind) {
    return generate_light(kind, world, Vec3::Zero(), Vec3::UnitX(), Random(0, "test"));
  };
  const Light night = light("night");
  EXPECT_GE(night.lamps.size(), 6);
  for (const Lamp& lamp : night.lamps) EXPECT_NEAR(lamp.position_W.z(), 5.5, 0.3);
  EXPECT_GT(night.glow, 0);
  EXPECT_LT(night.ambient_from_sky.mean(), light("day").ambient_from_sky.mean() / 3);
  EXPECT_TRUE(light("day").lamps.empty());
  EXPECT_LE(light("fog").visibility_m, 250);
}

TEST(Lights, GlareComesFromAheadAndIsNotHiddenByTheObstacle) {
  const Scene scene(World{.objects = {make_building({{0, 25, 0}}, 10, 10, 8, Random(0, "test"))}});
  const Vec3 eye_W(0, 0, 2);
  for (int seed = 0; seed < 20; ++seed) {
    const Light light = generate_light("glare", scene.world(), eye_W, {0, 80, 2}, Random(seed, "test"));
    const Vec3 way =
        light.lamps.empty() ? light.towards_sun : (light.lamps.back().position_W - eye_W).normalized();
    EXPECT_GT(way.y(), std::cos(radians(45)));
    EXPECT_FALSE(scene.cast(eye_W, way, 32));
  }
}

TEST(Generate, NamesTheKindThatWasMeant) {
  EXPECT_THAT(input_error_of([] { generate_world("twon", Random(0, "test")); }), HasSubstr("town"));
  EXPECT_THAT(input_error_of([] { generate_light("nigt", {}, {}, {}, Random(0, "test")); }),
              HasSubstr("night"));
}

TEST(Photos, AreSortedIntoTexturesAndPanoramasAndUsed) {
  const TemporaryFolder folder;
  folder.write("walls/red brick.BMP", bitmap(8, 8, 120, 10, 20));
  folder.write("room.bmp", bitmap(16, 8, 120, 100, 60));
  folder.write("sky.bmp", bitmap(16, 8, 40, 70, 120));
  folder.write("._sky.bmp", "left by a file manager");
  folder.write("notes.txt", "not a photo");
  const Photos photos = load_photos({folder.path()});
  ASSERT_EQ(photos.textures.size(), 1);
  ASSERT_EQ(photos.panoramas.size(), 2);
  EXPECT_EQ(photos.textures[0]->sample(0, 0, 0), 0xff140a78);

  std::set<std::shared_ptr<const Texture>> surfaces;
  for (const Object& object : generate_world("town", Random(0, "test"), photos).objects) {
    for (const Mesh& mesh : *object.shape) surfaces.insert(mesh.material.albedo);
  }
  EXPECT_TRUE(surfaces.contains(photos.textures[0]));
  std::set<std::shared_ptr<const Texture>> skies;
  for (int seed = 0; seed < 30; ++seed) {
    skies.insert(
        generate_light("day", {}, Vec3::Zero(), Vec3::UnitX(), Random(seed, "test"), photos).panorama);
  }
  EXPECT_THAT(skies, testing::UnorderedElementsAre(nullptr, photos.panoramas[1]));
}

TEST(Photos, BadFoldersAreRefusedByName) {
  const TemporaryFolder folder;
  EXPECT_THAT(input_error_of([&] { load_photos({folder.path() / "absent"}); }), HasSubstr("absent"));
  EXPECT_THAT(input_error_of([&] { load_photos({folder.path()}); }), HasSubstr("holds no photos"));
  folder.write("broken.png", "not a picture");
  EXPECT_THAT(input_error_of([&] { load_photos({folder.path()}); }), HasSubstr("broken.png"));
}

}  // namespace
}  // namespace whimbrel
