#include <fmt/ranges.h>
#include <fmt/std.h>

#include <set>

#include "whimbrel/core/image.h"
#include "whimbrel/lab/journal.h"
#include "whimbrel/lab/worlds.h"

namespace whimbrel {
namespace {

class Digest {
 public:
  void add(std::string_view bytes) { value_ = Random::mix(value_ + std::hash<std::string_view>()(bytes)); }

  template <class Item>
  void add(const Item* items, size_t count) {
    add({reinterpret_cast<const char*>(items), count * sizeof(Item)});
  }

  // A name that means no file is refused by whoever needs the file.
  void add_file(const fs::path& file) {
    std::error_code unreadable;
    if (fs::is_regular_file(file, unreadable)) add(read_file(file));
  }

  void add_resource(const char* folder, const std::string& name_or_path, const char* extension) {
    add_file(name_or_path);
    add_file(resource_folder(folder) / (name_or_path + extension));
  }

  void add_version(const fs::path& file) {
    add(fmt::format("{} {}", fs::file_size(file), fs::last_write_time(file).time_since_epoch().count()));
  }

  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0;
};

}  // namespace

uint64_t fingerprint_of_world(const std::string& world) {
  const std::shared_ptr<const Scene> scene = hold_if_file(world);
  if (!scene) return 0;
  Digest digest;
  digest.add_file(world);
  std::set<const void*> seen;
  for (const Object& object : scene->world().objects) {
    digest.add(object.X_WO.data(), 16);
    if (!seen.insert(object.shape.get()).second) continue;
    for (const Mesh& mesh : *object.shape) {
      digest.add(mesh.positions.data(), mesh.positions.size());
      digest.add(mesh.material.colour.data(), 3);
      if (!mesh.material.albedo || !seen.insert(mesh.material.albedo.get()).second) continue;
      const cv::Mat texels = mesh.material.albedo->image();
      for (int row = 0; row < texels.rows; ++row)
        digest.add(texels.ptr(row), texels.cols * texels.elemSize());
    }
  }
  return digest.value();
}

uint64_t fingerprint_of(const Job& job, const std::string& skill, const std::vector<fs::path>& files) {
  const ScenarioRequest& request = job.scenario;
  Digest digest;
  digest.add(fmt::format("{}", std::tie(skill, job.seed, job.count, job.epochs, job.flights, job.settings,
                                        job.compare, job.speeds_m_s)));
  digest.add(fmt::format(
      "{}", std::tie(request.world, request.light, request.start, request.target, request.speed_m_s,
                     request.wind_m_s, request.blank_camera, request.depth_camera)));
  if (job.recipe) digest.add(job.recipe.dump());
  digest.add_version(program_folder() / "whimbrel");
  digest.add(fmt::to_string(fingerprint_of_world(request.world)));
  digest.add_resource("vehicles", request.airframe, ".yaml");
  digest.add_resource("models", job.model.empty() ? skill : job.model, ".onnx");
  digest.add_resource("models", job.init, ".onnx");
  for (const std::string& model : job.compare) digest.add_resource("models", model, ".onnx");
  for (const fs::path& file : files) digest.add_file(file);
  for (const std::string& folder : request.textures) {
    for (const fs::path& image : list_images(folder)) digest.add_version(image);
  }
  return digest.value();
}

}  // namespace whimbrel
