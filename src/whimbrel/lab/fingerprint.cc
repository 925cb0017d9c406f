#include <fmt/ranges.h>
#include <fmt/std.h>

#include <set>

#include "whimbrel/core/image.h"
#include "whimbrel/flight/mission_file.h"
#include "whimbrel/infer/model.h"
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

  void add_model(const std::string& name_or_path) {
    add_file(name_or_path);
    add_file(resource_folder("models") / (name_or_path + ".onnx"));
  }

  void add_airframe(const std::string& name_or_path) {
    if (!name_or_path.empty()) add(to_yaml(load_airframe(name_or_path)));
  }

  void add_world(const std::string& world);

  uint64_t value() const { return value_; }

 private:
  uint64_t value_ = 0;
};

void Digest::add_world(const std::string& world) {
  const std::shared_ptr<const Scene> scene = hold_if_file(world);
  if (!scene) return;
  add_file(world);
  std::set<const void*> seen;
  for (const Object& object : scene->world().objects) {
    add(object.X_WO.data(), 16);
    if (!seen.insert(object.shape.get()).second) continue;
    for (const Mesh& mesh : *object.shape) {
      add(mesh.positions.data(), mesh.positions.size());
      add(mesh.material.colour.data(), 3);
      if (!mesh.material.albedo || !seen.insert(mesh.material.albedo.get()).second) continue;
      const cv::Mat texels = mesh.material.albedo->image();
      for (int row = 0; row < texels.rows; ++row) add(texels.ptr(row), texels.cols * texels.elemSize());
    }
  }
}

}  // namespace

uint64_t fingerprint_of_scenery(const ScenarioRequest& request) {
  Digest digest;
  digest.add_world(request.world);
  for (const std::string& folder : request.textures) {
    for (const fs::path& image : list_images(folder)) digest.add_file(image);
  }
  return digest.value();
}

uint64_t fingerprint_of(const Job& job, const std::string& skill, const Mission* mission) {
  const ScenarioRequest& request = job.scenario;
  Digest digest;
  digest.add(fmt::format("{}", std::tie(skill, job.seed, job.count, job.epochs, job.flights, job.settings,
                                        job.compare, job.speeds_m_s)));
  digest.add(fmt::format(
      "{}", std::tie(request.world, request.light, request.start, request.target, request.speed_m_s,
                     request.wind_m_s, request.blank_camera, request.depth_camera)));
  if (job.recipe) digest.add(job.recipe.dump());
  const fs::path program = program_folder() / "whimbrel";
  digest.add(fmt::format("{} {} {}", fs::file_size(program),
                         fs::last_write_time(program).time_since_epoch().count(),
                         fingerprint_of_scenery(request)));
  digest.add_airframe(request.airframe);
  digest.add_model(job.model.empty() ? skill : job.model);
  digest.add_model(job.init);
  for (const std::string& model : job.compare) digest.add_model(model);
  if (mission == nullptr) return digest.value();
  digest.add(Config::load(mission->file, "missions").dump());
  if (request.world.empty()) digest.add_world(mission->simulator.world);
  if (request.airframe.empty()) digest.add_airframe(mission->simulator.airframe);
  for (const PlannedLeg& leg : mission->legs) {
    if (leg.model) digest.add_file(leg.model->path());
  }
  return digest.value();
}

}  // namespace whimbrel
