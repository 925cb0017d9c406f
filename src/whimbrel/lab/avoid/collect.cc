#include <fmt/format.h>

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/lab/avoid/plan.h"
#include "whimbrel/lab/avoid/seeing.h"
#include "whimbrel/lab/collection.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/skills/avoid/random_boxes.h"

namespace whimbrel::avoid {
namespace {

Sample sample_of(const Viewpoint& view, cv::Mat rgb, int label) {
  return {.rgb = std::move(rgb),
          .label = label,
          .light = view.light,
          .position_m = view.X_WC.position,
          .roll_pitch_yaw_rad = roll_pitch_yaw(view.X_WC.rotation)};
}

// The study's two pools: each box that is seen well, and for each a random patch that holds next to no box.
void add_crops(const Plan& plan, const Viewpoint& view, Random random, std::vector<Sample>& samples) {
  const BoxRules seen_well{static_cast<float>(view.rgb.rows) / 12, 0.6F};
  for (const Detection& object : labels_of(view.boxes, seen_well)) {
    samples.push_back(sample_of(view, grey_crop(view.rgb, object.box, plan.input_size), 1));
    for (int attempt = 0; attempt < 20; ++attempt) {
      const Box patch = draw_random_box(view.rgb.size(), random);
      float covered = 0;
      for (const ObjectBox& other : view.boxes) covered += other.box.within(patch).area();
      if (covered > 0.15F * patch.area()) continue;
      samples.push_back(sample_of(view, grey_crop(view.rgb, patch, plan.input_size), 0));
      break;
    }
  }
}

void add_samples(const Plan& plan, const Stage& stage, const Random& random, std::vector<Sample>& samples) {
  if (plan.samples == Plan::Samples::kCrops)
    return add_crops(plan, stage.grid_view(random), random.fork("crops"), samples);
  const Viewpoint view = stage.any_view(random);
  if (plan.samples == Plan::Samples::kEnvironments) {
    const std::string name = environment_of(stage.kind(), view.light);
    const auto label = std::ranges::find(plan.classes, name) - plan.classes.begin();
    samples.push_back(sample_of(view, resize_area(view.rgb, plan.input_size), static_cast<int>(label)));
    return;
  }
  samples.push_back(sample_of(view, view.rgb, 0));
  samples.back().boxes = labels_of(view.boxes, plan.views.labels());
  samples.back().crowds = crowds_of(view.boxes, plan.views.labels());
}

}  // namespace

Plan::Plan(const Job& job) {
  const Config camera = job.recipe["camera"];
  input_size = {camera["width"].integer(16, 2048), camera["height"].integer(16, 2048)};
  const Config config = job.recipe["collect"];
  config.allow_keys({"samples", "count", "per_world", "frame", "crowded_share"});
  if (config["samples"]) {
    const std::string name = config["samples"].choice({"boxes", "crops", "environments"});
    samples = name == "boxes" ? Samples::kBoxes : name == "crops" ? Samples::kCrops : Samples::kEnvironments;
  }
  if (samples == Samples::kCrops) classes = {"background", "box"};
  if (samples == Samples::kEnvironments) classes = {"home", "office", "dark", "outdoors"};
  config.read("count", count, 1, 100'000'000);
  count = job.count.value_or(count);
  config.read("per_world", per_world, 1, 10'000);
  // Even a small set has worlds enough for all three splits.
  per_world = std::clamp(count / 10, 1, per_world);
  views.lens = {input_size.width, input_size.height, radians(camera["fov_deg"].number(20, 150))};
  if (config["frame"]) {
    const std::vector<double> sides = config["frame"].numbers(2, 16, 4096);
    views.lens.width = static_cast<int>(sides[0]);
    views.lens.height = static_cast<int>(sides[1]);
  }
  config.read("crowded_share", views.crowded_share, 0, 1);
  views.world = job.scenario.world;
  views.light = job.scenario.light;
  views.photos = photos_in(job.scenario.textures);
}

std::string environment_of(const std::string& world, const std::string& light) {
  if (light == "night") return "dark";
  return world == "home" ? "home" : world == "office" || world == "warehouse" ? "office" : "outdoors";
}

Summary collect(const Job& job) {
  const Plan plan(job);
  check_seeing_keys(job.recipe, plan);
  if (job.camera_source)
    throw InputError("avoid's labels need the object ids of the built-in camera; leave out --vehicle");
  const ViewRules& views = plan.views;
  const bool boxes = plan.samples == Plan::Samples::kBoxes;
  // A wrong world or light is refused before anything is written.
  Stage(views, 0, training_stream(job.seed, 0)).any_view(training_stream(job.seed, 0));
  const DatasetDescription description{
      .skill = "avoid",
      .classes = plan.classes,
      .lens = boxes ? views.lens
                    : Pinhole{plan.input_size.width, plan.input_size.height, views.lens.horizontal_fov_rad},
      .seed = job.seed,
      .settings =
          fmt::format("{}\ntotal: {}\nworld: {}\nlight: {}\nphotos: {}\n", job.recipe["collect"].dump(),
                      plan.count, fs::path(views.world).filename().string(), views.light,
                      views.photos.textures.size() + views.photos.panoramas.size()),
      .has_boxes = boxes};
  const size_t samples =
      collect_worlds(job, description, plan.count, plan.per_world, [&](SampleGroup& group, int wanted) {
        const Random stream = training_stream(job.seed, group.index);
        for (int i = 0; std::ssize(group.samples) < wanted; ++i) {
          // A room may show no box well enough to be cropped; then another takes its place.
          if (i == 100) throw InputError("the world '{}' shows no box from its floor grid", group.world_kind);
          const Stage stage(views, group.index, stream.fork("stage", i));
          group.world_kind = stage.kind();
          for (int j = 0; j < wanted && std::ssize(group.samples) < wanted; ++j)
            add_samples(plan, stage, stream.fork("view", i * wanted + j), group.samples);
        }
        group.samples.resize(wanted);
      });
  return {{{"samples", samples}}, fmt::format("{} samples in {}", samples, job.data.string())};
}

}  // namespace whimbrel::avoid
