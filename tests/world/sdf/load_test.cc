#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>

#include "whimbrel/world/scene.h"
#include "world/sdf/sdf_fixture.h"

namespace whimbrel {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string collada(const std::string& up_axis) {
  return R"(<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>)" +
         up_axis + R"(</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">0 0 0 100 200 0 0 0 300</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s">
<node id="n1" name="Near"><instance_geometry url="#g"/></node>
<node id="n2" name="Far"><translate>1000 0 0</translate><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>)";
}

TEST_F(Sdf, PrimitivesHaveTheirSizes) {
  const std::vector<std::pair<std::string, Vec3>> halves = {
      {"<box><size>2 4 6</size></box>", {1, 2, 3}},
      {"<sphere><radius>2</radius></sphere>", {2, 2, 2}},
      {"<cylinder><radius>1</radius><length>6</length></cylinder>", {1, 1, 3}},
      {"<cone><radius>1</radius><length>6</length></cone>", {1, 1, 3}},
      {"<capsule><radius>1</radius><length>6</length></capsule>", {1, 1, 4}},
      {"<ellipsoid><radii>1 2 3</radii></ellipsoid>", {1, 2, 3}},
      {"<plane><normal>0 0 1</normal><size>2 4</size></plane>", {1, 2, 0}},
      {"<plane><normal>0 1 0</normal><size>2 4</size></plane>", {1, 0, 2}}};
  for (const auto& [geometry, half] : halves)
    EXPECT_TRUE(spans(bounds(model_of(geometry)), -half, half)) << geometry;
}

TEST_F(Sdf, AnInnerPolylineIsAHole) {
  const auto square = [](int half) {
    return fmt::format(
        "<polyline><height>2</height><point>-{0} -{0}</point><point>{0} -{0}</point>"
        "<point>{0} {0}</point><point>-{0} {0}</point></polyline>",
        half);
  };
  const Scene scene(load(model_of(square(3) + square(1))));
  EXPECT_FALSE(scene.top_at({0, 0}));
  EXPECT_NEAR(scene.top_at({2, 0}).value().point_W.z(), 2, 1e-5);
}

TEST_F(Sdf, PosesComposeThroughIncludesNestingAndFrames) {
  write_sdf("path/post/model.sdf",
            "<model name='post'><pose>9 9 9 0 0 0</pose><frame name='f'><pose>1 0 0 0 0 0</pose></frame>"
            "<model name='inner'><pose relative_to='f'>1 0 0 0 0 0</pose>" +
                link_of(kCube, "<pose>0 0 3 0 0 0</pose>") + "</model></model>");
  EXPECT_TRUE(
      spans(bounds("<include><uri> model://post </uri><pose degrees='true'>10 0 0 0 0 90</pose></include>"),
            {9.5, 1.5, 2.5}, {10.5, 2.5, 3.5}));
  EXPECT_TRUE(has_sdf_model("post"));
  EXPECT_FALSE(has_sdf_model("pillar"));
  EXPECT_TRUE(
      spans(bounds_of(load_sdf_model("post", {{0, 0, 1}}).at(0)), {10.5, 8.5, 12.5}, {11.5, 9.5, 13.5}));
}

TEST_F(Sdf, IncludesMayBeRelativeRepeatedOrFromFuel) {
  write_sdf("path/oak_tree/model.sdf", model_of(kCube));
  const World world = load(
      "<include><uri>../path/oak_tree/model.sdf</uri></include>"
      "<include><uri>https://fuel.example/1.0/Someone/models/Oak Tree</uri></include>");
  EXPECT_EQ(world.objects.size(), 2);
}

TEST_F(Sdf, AClassicWorldNeedsNothingInstalled) {
  const World world = load_sdf(folder.write(
      "old.world",
      "\xEF\xBB\xBF<?xml version='1.0'?>\r\n<gazebo version='1.2'>\r\n<world name='default'>"
      "<include><uri>model://sun</uri></include><include><uri>model://ground_plane</uri></include>" +
          model_of(kCube,
                   "<material><script><uri>file://media/materials/scripts/gazebo.material</uri><name>Gazebo/"
                   "Red</name></script></material>") +
          "<state world_name='default'><model name='m'><pose>5 0 0 0 0 "
          "0</pose></model></state></world></gazebo>"));
  EXPECT_TRUE(world.objects.back().shape->at(0).material.colour.isApprox(Colour(1, 0, 0)));
  EXPECT_TRUE(spans(bounds_of(world.objects.back()), {4.5, -0.5, -0.5}, {5.5, 0.5, 0.5}));
  EXPECT_EQ(world.objects.front().kind, Kind::kGround);
  EXPECT_TRUE(world.light.towards_sun.isApprox(Vec3(0.5, -0.1, 0.9).normalized(), 1e-5));
}

TEST_F(Sdf, CollisionsAreSolidButUnseenAndTheirPlanesEndless) {
  const World world = load(
      "<model name='m'><link name='l'><visual name='v'><geometry>" + kCube +
      "</geometry></visual>"
      "<collision name='same'><geometry>" +
      kCube +
      "</geometry></collision>"
      "<collision name='c'><geometry><plane><size>1 1</size></plane></geometry></collision></link></model>");
  ASSERT_EQ(world.objects.size(), 2);
  EXPECT_TRUE(world.objects[0].visible && world.objects[0].solid);
  EXPECT_FALSE(world.objects[1].visible);
  EXPECT_TRUE(Scene(world).top_at({500, 0}));
}

TEST_F(Sdf, ColladaKeepsItsUnitAndItsAxesAsInGazebo) {
  for (const char* up_axis : {"Z_UP", "Y_UP"}) {
    folder.write("worlds/a.dae", collada(up_axis));
    EXPECT_TRUE(
        spans(bounds(model_of("<mesh><uri>a.dae</uri><scale>1 1 2</scale></mesh>")), {0, 0, 0}, {11, 2, 6}));
  }
}

TEST_F(Sdf, SubmeshesArePickedAndCentred) {
  folder.write("worlds/a.dae", collada("Z_UP"));
  const auto with = [](const std::string& submesh) {
    return model_of("<mesh><uri>a.dae</uri><submesh>" + submesh + "</submesh></mesh>");
  };
  EXPECT_TRUE(spans(bounds(with("<name>Far</name>")), {10, 0, 0}, {11, 2, 3}));
  EXPECT_TRUE(spans(bounds(with("<name>Far</name><center>true</center>")), {-0.5, -1, -1.5}, {0.5, 1, 1.5}));
  EXPECT_THAT(refusal(with("<name>Neer</name>")), HasSubstr("did you mean 'Near'"));
}

TEST_F(Sdf, ReadsObjStlAndGltf) {
  folder.write("worlds/a.obj", "v 0 0 0\nv 1 2 0\nv 0 0 3\nf 1 2 3\n");
  folder.write("worlds/a.STL",
               "solid a\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 2 0\nvertex 0 0 "
               "3\nendloop\nendfacet\nendsolid a\n");
  const std::array<float, 9> corners = {0, 0, 0, 1, 2, 0, 0, 0, 3};
  folder.write("worlds/a.bin", {reinterpret_cast<const char*>(corners.data()), sizeof(corners)});
  folder.write("worlds/a.gltf", R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "a.bin", "byteLength": 36}]})");
  for (const std::string file : {"a.obj", "a.STL", "a.gltf"}) {
    EXPECT_TRUE(spans(bounds(model_of("<mesh><uri>" + file + "</uri></mesh>")), {0, 0, 0}, {1, 2, 3}))
        << file;
  }
}

TEST_F(Sdf, AHeightmapHasNorthAtItsTopAndItsBrightestPixelAtFullHeight) {
  cv::imwrite(folder.path() / "h.png", cv::Mat_<uint8_t>({3, 3}, {0, 0, 200, 0, 50, 0, 0, 0, 0}));
  const Scene scene(
      load(model_of("<heightmap><uri>../h.png</uri><size>20 40 8</size><pos>0 0 1</pos></heightmap>")));
  EXPECT_NEAR(scene.top_at({0, 0}).value().point_W.z(), 3, 1e-3);
  EXPECT_NEAR(scene.top_at({9.999, 19.999}).value().point_W.z(), 9, 0.01);
  EXPECT_NEAR(scene.top_at({9.999, -19.999}).value().point_W.z(), 1, 0.01);
}

TEST_F(Sdf, TexturesComeFromAlbedoMapsAndScripts) {
  folder.write("path/leaf/scripts/a.material",
               "material Leaf {\n technique { pass { alpha_rejection greater 128\n texture_unit { texture "
               "a.png\n scale 0.25 0.25 } } } }");
  cv::imwrite(folder.path() / "path/leaf/a.png", cv::Mat(2, 2, CV_8UC4, cv::Scalar(10, 20, 30, 0)));
  for (const std::string material :
       {"<pbr><metal><albedo_map>model://leaf/a.png</albedo_map></metal></pbr>",
        "<script><uri>model://leaf/scripts</uri><uri>model://leaf</uri><name>Leaf</name></script>"}) {
    const Mesh mesh =
        load(model_of("<plane/>", "<material>" + material + "</material>")).objects.at(0).shape->at(0);
    ASSERT_TRUE(mesh.material.albedo) << material;
    EXPECT_EQ(mesh.material.albedo->image().at<cv::Vec4b>(0, 0), cv::Vec4b(30, 20, 10, 0));
    EXPECT_TRUE(mesh.material.cut_out && mesh.material.colour.isOnes());
    EXPECT_FLOAT_EQ((mesh.uvs[2] - mesh.uvs[0]).cwiseAbs().maxCoeff(), material.starts_with("<pbr>") ? 1 : 4);
  }
}

TEST_F(Sdf, ReadsLightsAndTheScene) {
  const Light light =
      load(
          "<scene><background>0 0 1 1</background><fog><type>linear</type><end>80</end></fog></scene>"
          "<light name='a' type='spot'><pose>1 2 3 0 0 0</pose><direction>1 0 0</direction><diffuse>1 0 0 "
          "1</diffuse>"
          "<spot><inner_angle>0</inner_angle><outer_angle>1</outer_angle><falloff>1</falloff></spot></light>")
          .light;
  EXPECT_TRUE(light.sun.isZero() && light.zenith.isApprox(Colour(0, 0, 1)));
  EXPECT_EQ(light.visibility_m, 80);
  EXPECT_EQ(light.lamps.at(0).position_W, Vec3(1, 2, 3));
  EXPECT_EQ(light.lamps.at(0).cone_half_angle_rad, 0.5);
  EXPECT_FALSE(load("").light.sun.isZero());
}

TEST_F(Sdf, WhatIsMissingIsNamedWithWhereItWasSought) {
  EXPECT_THAT(refusal("\n\n<include><uri>model://barn</uri></include>"),
              AllOf(HasSubstr("a.sdf:3"), HasSubstr("model://barn"), HasSubstr(folder.path() / "path/barn")));
  write_sdf("path/barn/model.sdf", "\n" + model_of("<mesh><uri>model://barn/b.dae</uri></mesh>"));
  EXPECT_THAT(refusal("<include><uri>model://barn</uri></include>"),
              AllOf(HasSubstr("barn/model.sdf:2"), HasSubstr(folder.path() / "path/barn/b.dae")));
  folder.write("path/barn/b.dae", collada("Z_UP").substr(0, 400));
  EXPECT_THAT(refusal("<include><uri>model://barn</uri></include>"), HasSubstr("b.dae cannot be read"));
}

TEST_F(Sdf, RefusesLoopsAndExplosionsOfIncludes) {
  const auto including = [](int next, int times) {
    std::string text = "<model name='m'>";
    while (times-- > 0) text += fmt::format("<include><uri>model://m{}</uri></include>", next);
    return text + "</model>";
  };
  write_sdf("path/m0/model.sdf", including(1, 1));
  write_sdf("path/m1/model.sdf", including(0, 1));
  EXPECT_THAT(refusal(including(0, 1)), HasSubstr("m0/model.sdf includes itself"));
  for (int i = 0; i < 9; ++i) write_sdf(fmt::format("path/m{}/model.sdf", i), including(i + 1, 10));
  write_sdf("path/m9/model.sdf", model_of(kCube));
  EXPECT_THAT(refusal(including(0, 1)), HasSubstr("more than 1000000 elements"));
}

TEST_F(Sdf, RefusesBadFilesByLine) {
  EXPECT_THAT(refusal("\n<model>"), HasSubstr("a.sdf:2: this is not well-formed"));
  EXPECT_THAT(refusal("<!-- a\nb -->\n" + model_of("<box><size>1 one 1</size></box>")), HasSubstr("a.sdf:3"));
  EXPECT_THAT(refusal(model_of("<box><size>1 nan 1</size></box>")), HasSubstr("a.sdf:1"));
  EXPECT_THAT(refusal(model_of(kCube, "<pose>nan 0 0 0 0 0</pose>")), HasSubstr("a.sdf:1"));
  EXPECT_THAT(refusal(model_of("<boxx/>")), HasSubstr("<boxx> is not supported"));
  EXPECT_THAT(
      input_error_of([&] { load_sdf(folder.write("b.sdf", "<sdf version='2.0'><world name='w'/></sdf>")); }),
      HasSubstr("version is '2.0'"));
}

TEST_F(Sdf, NumbersThatWouldBeMisreadAreRefused) {
  for (const std::string word : {"1,5", "nan", "-inf", "1e30", "2m"}) {
    for (const std::string& content :
         {model_of("<sphere><radius>" + word + "</radius></sphere>"),
          model_of(kCube, "<pose>" + word + " 0 0 0 0 0</pose>"),
          "<light name='s' type='point'><intensity>" + word + "</intensity></light>"})
      EXPECT_THAT(refusal("\n" + content), testing::HasSubstr("a.sdf:2: '" + word + "'"));
  }
  EXPECT_TRUE(
      spans(bounds(model_of(kCube, "<pose>1, 2, 3, 0, 0, 0</pose>")), {0.5, 1.5, 2.5}, {1.5, 2.5, 3.5}));
}

}  // namespace
}  // namespace whimbrel
