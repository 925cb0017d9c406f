#include "whimbrel/world/sdf/export.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <pugixml.hpp>
#include <sstream>

#include "whimbrel/world/sdf/export_files.h"
#include "whimbrel/world/sdf/overlay.h"
#include "whimbrel/world/shapes.h"

namespace whimbrel {
namespace {

using Node = pugi::xml_node;

// Sets the text of the element at this path, making whatever is missing on the way.
template <class Value>
void put(Node node, const fs::path& path, const Value& value) {
  for (const fs::path& tag : path)
    node = node.child(tag.c_str()) ? node.child(tag.c_str()) : node.append_child(tag.c_str());
  node.text().set(fmt::format("{}", value).c_str());
}

Node add_named(Node parent, const char* tag, const std::string& name) {
  Node child = parent.append_child(tag);
  child.append_attribute("name").set_value(name.c_str());
  return child;
}

template <class Numbers>
std::string spaced(const Numbers& numbers) {
  return fmt::format("{:.8g}", fmt::join(numbers.eval(), " "));
}

std::string rgba(const Colour& colour) { return spaced(colour.max(0).min(1)) + " 1"; }

// Gazebo makes topics from names.
std::string plain_name(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

Node add_light(Node world, const std::string& name, const char* type, const Colour& colour,
               const Vec3& direction_W) {
  Node light = add_named(world, "light", name);
  light.append_attribute("type").set_value(type);
  const float intensity = std::max(colour.maxCoeff(), 1e-6F);
  put(light, "diffuse", rgba(colour / intensity));
  put(light, "intensity", intensity);
  put(light, "direction", spaced(direction_W));
  return light;
}

void add_lighting(Node world, const Light& light) {
  put(world, "scene/ambient", rgba(light.ambient_from_sky));
  // The sky a little above the horizon.
  put(world, "scene/background", rgba(0.6F * light.horizon + 0.4F * light.zenith));
  put(world, "scene/grid", false);
  put(world, "scene/fog/type", "linear");
  put(world, "scene/fog/color", rgba(light.horizon));
  put(world, "scene/fog/end", light.visibility_m);
  put(add_light(world, "sun", "directional", light.sun, -light.towards_sun), "cast_shadows", light.shadows);
  for (size_t i = 0; i < light.lamps.size(); ++i) {
    const Lamp& lamp = light.lamps[i];
    const bool spot = lamp.cone_half_angle_rad < kPi / 2;
    const Node node = add_light(world, fmt::format("lamp_{}", i), spot ? "spot" : "point", lamp.intensity,
                                lamp.direction_W);
    put(node, "pose", spaced(lamp.position_W) + " 0 0 0");
    put(node, "attenuation/range", 60);
    put(node, "attenuation/constant", 0);
    put(node, "attenuation/linear", 0);
    put(node, "attenuation/quadratic", 1);
    if (!spot) continue;
    put(node, "spot/inner_angle", 1.5 * lamp.cone_half_angle_rad);
    put(node, "spot/outer_angle", 2 * lamp.cone_half_angle_rad);
    put(node, "spot/falloff", 1);
  }
}

void add_systems(Node world) {
  Node physics = add_named(world, "physics", "quick");
  physics.append_attribute("type").set_value("ignored");
  put(physics, "max_step_size", 0.01);
  put(physics, "real_time_factor", 5);
  for (const auto& [file, name] : {std::pair{"physics", "Physics"},
                                   {"user-commands", "UserCommands"},
                                   {"scene-broadcaster", "SceneBroadcaster"},
                                   {"contact", "Contact"},
                                   {"sensors", "Sensors"}}) {
    add_named(world, "plugin", fmt::format("gz::sim::systems::{}", name))
        .append_attribute("filename")
        .set_value(fmt::format("gz-sim-{}-system", file).c_str());
  }
}

void add_material(Node visual, const Material& material, ExportedFiles& files) {
  const ExportedFiles::Paint paint = files.paint(material);
  put(visual, "material/ambient", rgba(paint.colour));
  put(visual, "material/diffuse", rgba(paint.colour));
  put(visual, "material/double_sided", true);
  if (paint.albedo_uri.empty()) return;
  put(visual, "material/pbr/metal/albedo_map", paint.albedo_uri);
  put(visual, "material/pbr/metal/metalness", 0);
  put(visual, "material/pbr/metal/roughness", 1 - 0.7F * material.gloss);
}

void add_model(Node world, Object object, size_t id, ExportedFiles& files) {
  Point scale = object.X_WO.linear().colwise().norm();
  Eigen::Matrix3f R_WO = object.X_WO.linear() * scale.cwiseInverse().asDiagonal();
  // A pose and a scale can neither shear nor mirror.
  if (!R_WO.isUnitary(1e-4F) || R_WO.determinant() < 0) {
    Shape shape = *object.shape;
    for (Mesh& mesh : shape) transform(mesh, Eigen::Affine3f(Eigen::Matrix3f(object.X_WO.linear())));
    object.shape = std::make_shared<Shape>(std::move(shape));
    scale.setOnes();
    R_WO.setIdentity();
  }
  Node model =
      add_named(world, "model", fmt::format("{}_{}_{}", name_of(object.kind), id, plain_name(object.name)));
  put(model, "static", true);
  put(model, "pose",
      spaced(object.X_WO.translation()) + " " + spaced(Eigen::Quaternionf(R_WO).normalized().coeffs()));
  model.child("pose").append_attribute("rotation_format").set_value("quat_xyzw");
  const Node link = add_named(model, "link", "link");
  const auto add_geometry = [&](const char* tag, const std::string& name) {
    const Node node = add_named(link, tag, name);
    put(node, "geometry/mesh/uri", files.mesh_uri(object.shape));
    put(node, "geometry/mesh/scale", spaced(scale));
    return node;
  };
  if (object.solid) add_geometry("collision", "solid");
  for (size_t i = 0; object.visible && i < object.shape->size(); ++i) {
    const Mesh& mesh = (*object.shape)[i];
    if (mesh.triangles.empty()) continue;
    const Node visual = add_geometry("visual", part_name(i));
    put(visual, "geometry/mesh/submesh/name", part_name(i));
    if (object.kind == Kind::kGround) put(visual, "cast_shadows", false);
    add_material(visual, mesh.material, files);
  }
}

}  // namespace

fs::path export_sdf(const World& world, const fs::path& folder) {
  pugi::xml_document document;
  Node root = document.append_child("sdf");
  root.append_attribute("version").set_value("1.9");
  const Node node = add_named(root, "world", world.name.empty() ? "exported" : plain_name(world.name));
  add_systems(node);
  add_lighting(node, world.light);
  ExportedFiles files(folder);
  for (size_t id = 0; id < world.objects.size(); ++id) {
    const Object& object = world.objects[id];
    const bool empty =
        std::ranges::all_of(*object.shape, [](const Mesh& mesh) { return mesh.triangles.empty(); });
    if (!empty) add_model(node, without_overlays(object), id, files);
  }
  std::ostringstream text;
  document.save(text, "  ");
  write_file(folder / "world.sdf", text.str());
  return folder / "world.sdf";
}

}  // namespace whimbrel
