#include "whimbrel/world/sdf/assets.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <sdf/Mesh.hh>
#include <sdf/Pbr.hh>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/world/sdf/resources.h"

namespace whimbrel {
namespace {

void read_scripts(const fs::path& file_or_folder, ScriptMaterials& materials) {
  std::set<fs::path> files = {file_or_folder};
  std::error_code not_a_folder;
  for (const auto& entry : fs::directory_iterator(file_or_folder, not_a_folder)) files.insert(entry.path());
  for (const fs::path& file : files) {
    if (file.extension() == ".material" && fs::is_regular_file(file))
      parse_material_script(read_file(file), materials);
  }
}

}  // namespace

std::string Assets::place(const sdf::ElementPtr& element) const {
  const std::string file = staging_.original_of(element->FilePath()).string();
  return element->LineNumber().value_or(0) > 0 ? fmt::format("{}:{}", file, *element->LineNumber()) : file;
}

std::vector<fs::path> Assets::places(const std::string& uri, const sdf::ElementPtr& element) const {
  return places_for(uri, staging_.folders_of(element->FilePath()));
}

fs::path Assets::find(const std::string& what, const std::string& uri, const sdf::ElementPtr& element) const {
  const std::vector<fs::path> candidates = places(uri, element);
  if (const std::optional<fs::path> found = first_existing(candidates)) return *found;
  throw InputError("{}: {}", place(element), not_found(what, uri, candidates));
}

std::optional<Assets::Paint> Assets::script_paint(const sdf::ElementPtr& script) {
  const auto name = script->Get<std::string>("name");
  if (name.empty() || name == "__default__") return std::nullopt;
  std::vector<fs::path> sources;
  for (sdf::ElementPtr uri = script->FindElement("uri"); uri; uri = uri->GetNextElement("uri")) {
    if (const auto found = first_existing(places(uri->Get<std::string>(), script))) sources.push_back(*found);
  }
  sources.push_back(staging_.folders_of(script->FilePath()).front() / "materials/scripts");
  std::string key = name;
  for (const fs::path& source : sources) key += "\n" + source.string();
  const auto [entry, is_new] = script_paints_.try_emplace(key);
  if (!is_new) return entry->second;

  ScriptMaterials materials;
  for (const fs::path& source : sources) read_scripts(source, materials);
  Paint paint;
  if (const auto found = materials.find(name); found != materials.end()) {
    const ScriptMaterial& material = found->second;
    std::vector<fs::path> candidates;
    for (const fs::path& source : sources) {
      const fs::path folder = source.extension() == ".material" ? source.parent_path() : source;
      candidates.insert(candidates.end(),
                        {folder / material.texture, folder / "../textures" / material.texture});
    }
    if (!material.texture.empty())
      textures_.paint(paint.material, material.texture, candidates, material.cut_out);
    const Colour plain =
        paint.material.albedo ? Colour::Ones() : material.ambient.value_or(paint.material.colour);
    paint.material.colour = material.diffuse.value_or(plain).max(0).min(1);
    paint.repeats = material.texture_scale.inverse();
  } else if (const std::optional<Colour> stock = stock_colour(name)) {
    paint.material.colour = *stock;
  } else {
    log_warning(
        fmt::format("{}: no script defines the material '{}', so it is ignored", place(script), name));
    return std::nullopt;
  }
  return entry->second = paint;
}

std::optional<Assets::Paint> Assets::paint_of(const sdf::Material& material) {
  const sdf::ElementPtr element = material.Element();
  const sdf::PbrWorkflow* workflow = nullptr;
  for (const auto type : {sdf::PbrWorkflowType::SPECULAR, sdf::PbrWorkflowType::METAL}) {
    const sdf::PbrWorkflow* given =
        material.PbrMaterial() != nullptr ? material.PbrMaterial()->Workflow(type) : nullptr;
    if (given != nullptr && !given->AlbedoMap().empty()) workflow = given;
  }
  std::optional<Paint> paint;
  if (workflow != nullptr) {
    textures_.paint(paint.emplace(Paint()).material, workflow->AlbedoMap(),
                    places(workflow->AlbedoMap(), element), true);
    if (paint->material.albedo) paint->material.colour = Colour::Ones();
  } else if (is_written(element, "script")) {
    paint = script_paint(element->FindElement("script"));
  }
  const bool diffuse = is_written(element, "diffuse");
  if (diffuse || (!paint && is_written(element, "ambient"))) {
    if (!paint) paint = Paint();
    paint->material.colour = to_colour(diffuse ? material.Diffuse() : material.Ambient());
  }
  return paint;
}

Shape Assets::mesh(const sdf::Mesh& mesh, const fs::path& file) {
  std::vector<MeshPart>& parts = mesh_files_[file];
  if (parts.empty()) parts = read_mesh_file(file, staging_.folders_of(mesh.Element()->FilePath()), textures_);
  Shape shape;
  std::set<std::string> names;
  for (const MeshPart& part : parts) {
    if (mesh.Submesh().empty() || part.names.contains(mesh.Submesh())) shape.push_back(part.mesh);
    names.insert(part.names.begin(), part.names.end());
  }
  if (shape.empty()) {
    throw InputError("{}: {} has no submesh '{}'; {}", place(mesh.Element()), file.string(), mesh.Submesh(),
                     suggest(mesh.Submesh(), {names.begin(), names.end()}));
  }
  if (mesh.CenterSubmesh() && !mesh.Submesh().empty()) {
    const Eigen::Vector3f centre =
        bounds_of({.shape = std::make_shared<Shape>(shape)}).center().cast<float>();
    for (Mesh& part : shape) transform(part, Eigen::Affine3f(Eigen::Translation3f(-centre)));
  }
  return shape;
}

std::shared_ptr<const Shape> Assets::shape(const sdf::Geometry& geometry, const sdf::Material* material) {
  const std::optional<Paint> paint = material != nullptr ? paint_of(*material) : std::nullopt;
  const auto finish = [&](Shape shape) {
    for (Mesh& part : shape) {
      if (!std::ranges::all_of(part.positions, [](const Point& p) { return p.allFinite(); })) {
        throw InputError("{}: this geometry has a size or vertex that is not finite",
                         place(geometry.Element()));
      }
      if (!paint) continue;
      part.material = paint->material;
      for (Eigen::Vector2f& uv : part.uvs) uv.array() *= paint->repeats;
    }
    return shape.empty() ? nullptr : std::make_shared<const Shape>(std::move(shape));
  };
  if (const sdf::Heightmap* terrain = geometry.HeightmapShape()) return finish(heightmap(*terrain));
  const sdf::Mesh* source = geometry.MeshShape();
  if (geometry.PlaneShape() != nullptr)
    return finish(primitive(geometry));  // Its size may not be the file's.

  const fs::path file = source != nullptr ? fs::absolute(find("mesh", source->Uri(), source->Element())) : "";
  std::string key = source != nullptr
                        ? fmt::format("{}\n{}\n{}", file.string(), source->Submesh(), source->CenterSubmesh())
                        : geometry.Element()->ToString("");
  if (paint)
    key += fmt::format(" {} {} {}", fmt::ptr(paint->material.albedo.get()),
                       fmt::join(paint->material.colour, " "), fmt::join(paint->repeats, " "));
  std::shared_ptr<const Shape>& shared = shapes_[key];
  if (!shared) shared = finish(source != nullptr ? mesh(*source, file) : primitive(geometry));
  return shared;
}

}  // namespace whimbrel
