#include <fmt/ranges.h>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/lab/altitude/lab.h"
#include "whimbrel/lab/altitude/labels.h"
#include "whimbrel/lab/altitude/viewpoints.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/skills/altitude/options.h"
#include "whimbrel/skills/levelling.h"
#include "whimbrel/world/generate/blocks.h"

namespace whimbrel::altitude {
namespace {

// The recipe's `collect:` key.
struct Plan {
  int count = 1000;
  int per_world = 40;
  Pinhole lens;
  int capture_width = 0;
  double supersampled_share = 0;
  double levelled_share = 0;
  double plain_share = 0;
  std::optional<double> sight_range_m;
  cv::Size depth_grid;
  double depth_range_m = 45;
  LabelRules labels;
  bool clear_cut_only = false;
  ViewpointRules viewpoints;

  explicit Plan(const Job& job) {
    const Config camera = job.recipe["camera"];
    lens = {camera["width"].integer(16, 2048), camera["height"].integer(16, 2048),
            radians(camera["fov_deg"].number(20, 150))};
    const Config config = job.recipe["collect"];
    config.allow_keys({"count", "per_world", "capture_width", "supersampled_share", "levelled_share",
                       "plain_share", "low_share", "depth_grid", "depth_range_m", "obstacle_m", "too_high_m",
                       "tilt_deg", "roll_deg", "clear_cut_only"});
    config.read("count", count, 1, 100'000'000);
    count = job.count.value_or(count);
    config.read("per_world", per_world, 1, 10'000);
    // Even a small set has worlds enough for all three splits.
    per_world = std::clamp(count / 10, 1, per_world);
    capture_width = lens.width;
    config.read("capture_width", capture_width, lens.width, 4096);
    config.read("supersampled_share", supersampled_share, 0, 1);
    config.read("levelled_share", levelled_share, 0, 1);
    config.read("plain_share", plain_share, 0, 1);
    config.read("low_share", viewpoints.low_share, 0, 1);
    if (config["depth_grid"]) {
      const std::vector<double> sides = config["depth_grid"].numbers(2, 1, std::min(lens.width, lens.height));
      depth_grid = {static_cast<int>(sides[0]), static_cast<int>(sides[1])};
    }
    config.read("depth_range_m", depth_range_m, 5, 1000);
    config.read("obstacle_m", labels.obstacle_m, 0.5, 50);
    config.read("too_high_m", labels.too_high_m, 5, 150);
    config.read("clear_cut_only", clear_cut_only);
    viewpoints.too_high_m = labels.too_high_m;
    if (config["tilt_deg"]) viewpoints.tilt_rad = radians(config["tilt_deg"].number(0, 60));
    if (config["roll_deg"]) viewpoints.roll_rad = radians(config["roll_deg"].number(0, 180));
    sight_range_m = Options::read(job.recipe["fly"]).sight_range_m;
  }
};

std::pair<std::string, Light> draw_light(const Job& job, const Plan& plan, const World& world,
                                         const Viewpoint& view, Random random) {
  const std::string& asked = job.scenario.light;
  if (asked.empty() && random.chance(world.name == "blocks" ? 0.8 : plan.plain_share / 3)) {
    return {"plain", generate_plain_light(random.fork("plain"))};
  }
  const std::string kind = asked.empty() ? random.pick(light_kinds()) : asked;
  const Vec3 ahead_W =
      from_roll_pitch_yaw(0, 0, view.roll_pitch_yaw_rad.z()) * Vec3(random.uniform(5, 40), 0, 0);
  return {kind, generate_light(kind, world, view.position_W, view.position_W + ahead_W, random.fork("light"),
                               photos_in(job.scenario.textures))};
}

Sample take_sample(const Job& job, const Plan& plan, const Scene& scene, const Obstacles& obstacles,
                   Random random) {
  const Viewpoint view = draw_viewpoint(scene, obstacles, plan.viewpoints, random.fork("viewpoint"));
  const Pose X_WC = view.X_WC();
  const auto [light_kind, light] = draw_light(job, plan, scene.world(), view, random.fork("light"));
  const double fov_rad = plan.lens.horizontal_fov_rad;
  const Pinhole capture{plan.capture_width, plan.capture_width * plan.lens.height / plan.lens.width, fov_rad};
  CameraOptions camera = draw_camera(capture, random.fork("camera"));
  if (light_kind == "plain" && random.chance(0.4)) camera = {.lens = capture, .auto_exposure = false};
  camera.supersampling = random.chance(plan.supersampled_share) ? 2 : 1;
  camera.range_m = plan.sight_range_m.value_or(camera.range_m);
  Vec3 turning_C;
  for (double& rate : turning_C) rate = random.normal(0, 0.4);

  const Rendering frame = render(scene, light, X_WC, camera, random.fork("noise"), turning_C);
  const Geometry geometry = measure_geometry(scene, X_WC, capture, frame);
  Sample sample{.rgb = resize_area(job.camera_source ? job.camera_source(X_WC, capture) : frame.rgb,
                                   {plan.lens.width, plan.lens.height}),
                .label = geometry.label(plan.labels),
                .light = job.camera_source ? "own" : light_kind,
                .position_m = view.position_W,
                .roll_pitch_yaw_rad = view.roll_pitch_yaw_rad};
  Quat q_LC = Quat::Identity();
  const bool levelled = random.chance(plan.levelled_share);
  if (levelled) {
    // The vehicle's estimate of its tilt is a little off.
    const double roll_error_rad = random.normal(0, radians(0.7));
    q_LC = from_roll_pitch_yaw(roll_error_rad, random.normal(0, radians(0.7)), 0) *
           tilt_from_level(X_WC.rotation);
    sample.rgb = level_image(sample.rgb, fov_rad, q_LC);
  }
  if (!plan.depth_grid.empty()) {
    sample.depth_m = nearest_depth_grid(frame.depth_m, fov_rad, q_LC, plan.depth_grid, plan.depth_range_m);
  }
  sample.extras = {view.name, levelled ? "yes" : "no", fmt::format("{:.2f}", geometry.obstacle_m),
                   fmt::format("{:.2f}", geometry.above_m), geometry.clear_cut(plan.labels) ? "yes" : "no"};
  return sample;
}

World draw_world(const Job& job, const Plan& plan, int index) {
  Random stream = training_stream(job.seed, index);
  const std::string& asked = job.scenario.world;
  if (asked.empty() && stream.chance(plan.plain_share)) return generate_blocks(stream.fork("blocks"));
  const std::string& kind =
      asked.empty() ? world_kinds()[(index + index / 10) % world_kinds().size()] : asked;
  return open_world(kind, stream, photos_in(job.scenario.textures));
}

}  // namespace

Summary collect(const Job& job) {
  const Plan plan(job);
  const ScenarioRequest& request = job.scenario;
  const Photos& photos = photos_in(request.textures);
  std::shared_ptr<const Scene> given;
  if (!request.world.empty() && !is_generated(request.world))
    given = open_scene(request.world, training_stream(job.seed, 0));
  const std::string settings = fmt::format(
      "{}samples: {}\nworld: {}\nlight: {}\nphotos: {}\nsight_range_m: {}\nown_camera: {}\n",
      job.recipe["collect"].dump(), plan.count, fs::path(request.world).filename().string(), request.light,
      photos.textures.size() + photos.panoramas.size(), plan.sight_range_m.value_or(0), !job.camera_source);
  const DatasetDescription description{
      .skill = "altitude",
      .classes = {kClassNames.begin(), kClassNames.end()},
      .lens = plan.lens,
      .seed = job.seed,
      .settings = settings,
      .extra_columns = {"view", "levelled", "obstacle_m", "above_m", "clear_cut"}};

  const int worlds = (plan.count + plan.per_world - 1) / plan.per_world;
  const auto fill = [&](SampleGroup& group, int wanted) {
    const Random stream = training_stream(job.seed, group.index);
    const auto scene = given ? given : std::make_shared<Scene>(draw_world(job, plan, group.index));
    group.world_kind = scene->world().name;
    const Obstacles obstacles(*scene, 0.6);
    for (int i = 0; std::ssize(group.samples) < wanted; ++i) {
      if (i > 1000 * wanted) throw InputError("the world '{}' gives no clear-cut views", group.world_kind);
      Sample sample = take_sample(job, plan, *scene, obstacles, stream.fork("sample", i));
      if (!plan.clear_cut_only || sample.extras.back() == "yes") group.samples.push_back(std::move(sample));
    }
  };
  const size_t samples = collect_worlds(job, description, plan.count, plan.per_world, fill);
  return {{{"samples", samples}, {"worlds", given ? 1 : worlds}},
          fmt::format("{} samples in {}", samples, job.data.string())};
}

}  // namespace whimbrel::altitude
