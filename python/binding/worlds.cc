// Worlds to look at and measure, and models to run.

#include "whimbrel/lab/worlds.h"

#include "binding.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/sim/camera.h"

namespace whimbrel::binding {
namespace {

constexpr double kFar_m = 1e5;

void construct(Scene* self, const std::string& name, uint64_t seed, const std::string& light,
               const std::vector<std::string>& textures) {
  new (self) Scene(open_world_to_view(name, seed, light, textures, {Vec3::UnitZ()}));
}

Rendering draw(const Scene& scene, const Triple& position_m, const Triple& angles_deg,
               std::pair<int, int> size, double fov_deg) {
  const auto [shorter, longer] = std::minmax(size.first, size.second);
  if (shorter < 1 || longer > kLongestViewSide)
    throw InputError("an image's sides must be from 1 to {}", kLongestViewSide);
  if (std::isnan(fov_deg) || fov_deg < 1 || fov_deg > 170) throw InputError("fov_deg must be from 1 to 170");
  return render(scene, scene.world().light, pose_of(position_m, angles_deg),
                {.lens = {size.first, size.second, radians(fov_deg)}});
}

std::optional<Hit> cast(const Scene& scene, const Triple& origin_m, const Triple& direction) {
  if (vector_of(direction).isZero()) throw InputError("a ray needs a direction");
  return scene.cast(vector_of(origin_m), vector_of(direction).normalized(), kFar_m);
}

std::vector<std::pair<std::string, std::string>> objects_of(const Scene& scene) {
  std::vector<std::pair<std::string, std::string>> objects;
  objects.reserve(scene.world().objects.size());
  for (const Object& object : scene.world().objects) objects.emplace_back(object.name, name_of(object.kind));
  return objects;
}

std::map<std::string, float> classify(const Model& model, const Image& rgb) {
  const std::vector<float> probabilities = model.predict(mat_of(rgb)).probabilities;
  std::map<std::string, float> classes;
  for (size_t i = 0; i < probabilities.size(); ++i) classes[model.info().classes[i]] = probabilities[i];
  return classes;
}

auto detect(const Model& model, const Image& rgb, float threshold) {
  if (std::isnan(threshold) || threshold < 0 || threshold > 1)
    throw InputError("threshold must be from 0 to 1");
  std::vector<std::tuple<std::string, float, std::array<float, 4>>> boxes;
  for (const auto& [box, label, score] : model.detect(mat_of(rgb), threshold))
    boxes.emplace_back(model.info().classes[label], score,
                       std::array{box.left, box.top, box.right, box.bottom});
  return boxes;
}

}  // namespace

void bind_worlds(nb::module_& module) {
  nb::class_<Rendering>(module, "Rendering")
      .def_prop_ro("rgb", [](const Rendering& self) { return array_of(self.rgb); })
      .def_prop_ro("depth_m", [](const Rendering& self) { return array_of(self.depth_m); })
      .def_prop_ro("objects", [](const Rendering& self) { return array_of(self.objects); });
  nb::class_<Hit>(module, "Hit")
      .def_ro("distance_m", &Hit::distance_m)
      .def_ro("object", &Hit::object)
      .def_prop_ro("point_m", [](const Hit& self) { return triple_of(self.point_W); })
      .def_prop_ro("normal", [](const Hit& self) { return triple_of(self.normal_W); });
  nb::class_<Scene>(module, "World")
      .def("__init__", construct, "name"_a, "seed"_a = 0, "light"_a = "",
           "textures"_a = std::vector<std::string>(), WithoutGil())
      .def_prop_ro("objects", objects_of)
      .def("render", draw, "position_m"_a, "angles_deg"_a = Triple{}, "size"_a = std::pair(640, 480),
           "fov_deg"_a = 90.0, WithoutGil())
      .def("cast", cast, "origin_m"_a, "direction"_a)
      .def(
          "nearest",
          [](const Scene& self, const Triple& point_m) { return self.nearest(vector_of(point_m), kFar_m); },
          "point_m"_a);
  nb::class_<Model>(module, "Model")
      .def(nb::init<const std::string&>(), "name"_a, WithoutGil())
      .def_prop_ro("classes", [](const Model& self) { return self.info().classes; })
      .def("classify", classify, "rgb"_a, WithoutGil())
      .def("detect", detect, "rgb"_a, "threshold"_a = 0.25F, WithoutGil())
      .def(
          "act",
          [](const Model& self, const Array<const float>& rows) {
            const std::span<const float> values(rows.data(), rows.size());
            if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
              throw InputError("an observation is NaN or infinite");
            return self.act(values);
          },
          "observations"_a, WithoutGil());
}

}  // namespace whimbrel::binding
