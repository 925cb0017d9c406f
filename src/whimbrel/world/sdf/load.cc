#include "whimbrel/world/sdf/load.h"

#include <algorithm>
#include <sdf/Collision.hh>
#include <sdf/Light.hh>
#include <sdf/Link.hh>
#include <sdf/Mesh.hh>
#include <sdf/Model.hh>
#include <sdf/Plane.hh>
#include <sdf/Scene.hh>
#include <sdf/Visual.hh>
#include <sdf/World.hh>

#include "whimbrel/core/error.h"
#include "whimbrel/world/scene_tree.h"
#include "whimbrel/world/sdf/assets.h"
#include "whimbrel/world/sdf/kinds.h"
#include "whimbrel/world/sdf/mesh_size.h"
#include "whimbrel/world/sdf/parse.h"
#include "whimbrel/world/sdf/resources.h"

namespace whimbrel {
namespace {

using Transform = Eigen::Affine3f;

// A collision plane has no edge, whatever its <size>.
constexpr double kEndlessPlaneM = 4000;

void read_scene(const sdf::Scene& scene, Light& light) {
  const sdf::ElementPtr element = scene.Element();
  if (is_written(element, "ambient")) {
    light.ambient_from_sky = to_colour(scene.Ambient());
    light.ambient_from_ground = 0.6F * light.ambient_from_sky;
  }
  if (is_written(element, "background") && !is_written(element, "sky")) {
    light.zenith = light.horizon = to_colour(scene.Background());
  }
  light.shadows = light.shadows && scene.Shadows();
  if (!is_written(element, "fog")) return;
  const sdf::ElementPtr fog = element->FindElement("fog");
  const auto type = fog->Get<std::string>("type");
  if (type == "none") return;
  light.visibility_m = std::max(
      1.0, type == "linear" ? fog->Get<double>("end") : 3 / std::max(1e-6, fog->Get<double>("density")));
  if (is_written(fog, "color")) light.horizon = to_colour(fog->Get<gz::math::Color>("color"));
}

// Most collision geometry is the visuals over again, which are solid already.
bool repeats(const Object& object, const std::vector<Object>& others) {
  return std::ranges::all_of(*object.shape, [&](const Mesh& mesh) {
    return std::ranges::any_of(others, [&](const Object& other) {
      return other.X_WO.matrix() == object.X_WO.matrix() &&
             (other.shape == object.shape ||
              std::ranges::count(*other.shape, mesh.positions, &Mesh::positions) > 0);
    });
  });
}

class WorldReader {
 public:
  explicit WorldReader(const Staging& staging) : assets_(staging) {}

  World read(const sdf::World& source) {
    const Transform origin = Transform::Identity();
    for (uint64_t i = 0; i < source.LightCount(); ++i) add_light(*source.LightByIndex(i), origin);
    for (uint64_t i = 0; i < source.ModelCount(); ++i) add_model(*source.ModelByIndex(i), origin, "");
    if (source.Scene() != nullptr) read_scene(*source.Scene(), world_.light);
    return std::move(world_);
  }

 private:
  template <class Part>
  Transform pose_of(const Part& part) const {
    gz::math::Pose3d pose;
    const sdf::Errors errors = part.SemanticPose().Resolve(pose);
    const auto& q = pose.Rot();
    const Transform X_parent_part =
        Eigen::Translation3f(to_point(pose.Pos())) * Quat(q.W(), q.X(), q.Y(), q.Z()).cast<float>();
    if (errors.empty() && X_parent_part.matrix().allFinite()) return X_parent_part;
    throw InputError("{}: the pose of '{}' is wrong: {}", assets_.place(part.Element()), part.Name(),
                     errors.empty() ? "it is not finite" : errors.front().Message());
  }

  void add_light(const sdf::Light& source, const Transform& X_WP) {
    Light& light = world_.light;
    // Daylight stands in only while the file has no light of its own.
    if (!std::exchange(has_light_, true)) light.sun = Colour::Zero();
    if (!source.LightOn()) return;
    const Transform X_WL = X_WP * pose_of(source);
    const Vec3 direction_W = (X_WL.linear() * to_point(source.Direction())).cast<double>().normalized();
    const Colour colour = to_colour(source.Diffuse()) * static_cast<float>(source.Intensity());
    if (source.Type() == sdf::LightType::DIRECTIONAL) {
      if (colour.sum() <= light.sun.sum() || direction_W.isZero()) return;
      light.sun = colour;
      light.towards_sun = -direction_W;
      light.shadows = source.CastShadows();
      return;
    }
    // Our lamps fall off with the square of distance. They match Gazebo's polynomial at this one.
    const double at_m = std::min(5.0, source.AttenuationRange() / 2);
    const double falloff = source.ConstantAttenuationFactor() + at_m * source.LinearAttenuationFactor() +
                           at_m * at_m * source.QuadraticAttenuationFactor();
    const bool spot = source.Type() == sdf::LightType::SPOT;
    light.lamps.push_back({.position_W = X_WL.translation().cast<double>(),
                           .intensity = colour * static_cast<float>(at_m * at_m / std::max(falloff, 0.01)),
                           .direction_W = direction_W,
                           .cone_half_angle_rad = spot ? source.SpotOuterAngle().Radian() / 2 : kPi});
  }

  template <class Part>
  Object object_of(const Part& part, const sdf::Geometry& geometry, const sdf::Material* material,
                   const Transform& X_WL, const std::string& scope) {
    Object object{.name = scope + part.Name(),
                  .shape = assets_.shape(geometry, material),
                  .X_WO = X_WL * pose_of(part)};
    if (const sdf::Mesh* mesh = geometry.MeshShape()) {
      object.X_WO.scale(to_point(mesh->Scale()));
      if (!std::isnormal(object.X_WO.linear().determinant())) {
        throw InputError("{}: each part of a mesh's <scale> must be finite and not zero",
                         assets_.place(part.Element()));
      }
    }
    if (object.shape)
      object.kind =
          guess_kind(object, geometry.PlaneShape() != nullptr, geometry.HeightmapShape() != nullptr);
    return object;
  }

  void count_triangles(const Object& object, const sdf::ElementPtr& element) {
    const uint64_t count = triangle_count(*object.shape);
    placed_triangles_ += count;
    if (shapes_.insert(object.shape).second) triangles_ += count;
    if (triangles_ > kMostTriangles || placed_triangles_ > kMostPlacedTriangles) {
      throw InputError(
          "{}: with '{}' the world passes its limit of {} million triangles, or {} million with each copy "
          "of a shape counted; simplify its meshes or leave some things out",
          assets_.place(element), object.name, kMostTriangles / 1'000'000, kMostPlacedTriangles / 1'000'000);
    }
  }

  void add_link(const sdf::Link& link, const Transform& X_WL, const std::string& scope) {
    std::vector<Object> objects;
    for (uint64_t i = 0; i < link.VisualCount(); ++i) {
      const sdf::Visual& visual = *link.VisualByIndex(i);
      Object object = object_of(visual, *visual.Geom(), visual.Material(), X_WL, scope);
      if (!object.shape) continue;
      count_triangles(object, visual.Element());
      if (visual.Transparency() < 1) objects.push_back(std::move(object));
    }
    for (uint64_t i = 0; i < link.CollisionCount(); ++i) {
      const sdf::Collision& collision = *link.CollisionByIndex(i);
      sdf::Geometry geometry = *collision.Geom();
      if (geometry.PlaneShape() != nullptr) {
        sdf::Plane plane = *geometry.PlaneShape();
        plane.SetSize(
            {std::max(kEndlessPlaneM, plane.Size().X()), std::max(kEndlessPlaneM, plane.Size().Y())});
        geometry.SetPlaneShape(plane);
      }
      Object object = object_of(collision, geometry, nullptr, X_WL, scope);
      object.visible = false;
      if (!object.shape || repeats(object, objects)) continue;
      count_triangles(object, collision.Element());
      objects.push_back(std::move(object));
    }
    std::ranges::move(objects, std::back_inserter(world_.objects));
    for (uint64_t i = 0; i < link.LightCount(); ++i) add_light(*link.LightByIndex(i), X_WL);
  }

  void add_model(const sdf::Model& model, const Transform& X_WP, const std::string& parent_scope) {
    const Transform X_WM = X_WP * pose_of(model);
    const std::string scope = parent_scope + model.Name() + "::";
    for (uint64_t i = 0; i < model.LinkCount(); ++i) {
      const sdf::Link& link = *model.LinkByIndex(i);
      add_link(link, X_WM * pose_of(link), scope + link.Name() + "::");
    }
    for (uint64_t i = 0; i < model.ModelCount(); ++i) add_model(*model.ModelByIndex(i), X_WM, scope);
  }

  Assets assets_;
  World world_;
  bool has_light_ = false;
  std::set<std::shared_ptr<const Shape>> shapes_;
  uint64_t triangles_ = 0;
  uint64_t placed_triangles_ = 0;
};

World read_world(const Staging& staging) {
  return WorldReader(staging).read(*parse(staging)->WorldByIndex(0));
}

}  // namespace

World load_sdf(const fs::path& path) {
  const fs::path file = fs::absolute(sdf_file_of(path)).lexically_normal();
  const Staging staging(file);
  World world = read_world(staging);
  world.name = (file.stem() == "model" || file.stem() == "world" ? file.parent_path() : file).stem().string();
  if (!staging.was_world() && std::ranges::count(world.objects, Kind::kGround, &Object::kind) == 0) {
    std::ranges::move(load_sdf_model("ground_plane", {}), std::back_inserter(world.objects));
  }
  return world;
}

std::vector<std::string> sdf_model_names(const World& world) {
  std::set<std::string> names;
  for (const Object& object : world.objects) names.insert(object.name.substr(0, object.name.find("::")));
  return {names.begin(), names.end()};
}

bool has_sdf_model(const std::string& name) {
  return first_existing(places_for("model://" + name, {})).has_value();
}

std::vector<Object> load_sdf_model(const std::string& name, const Pose& X_WM) {
  const std::vector<fs::path> places = places_for("model://" + name, {});
  const std::optional<fs::path> folder = first_existing(places);
  if (!folder) throw InputError("{}", not_found("model", "model://" + name, places));
  std::vector<Object> objects = read_world(Staging(sdf_file_of(*folder))).objects;
  for (Object& object : objects) {
    object.X_WO = (Eigen::Translation3d(X_WM.position) * X_WM.rotation).cast<float>() * object.X_WO;
  }
  return objects;
}

}  // namespace whimbrel
