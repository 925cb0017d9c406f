#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/data/boxes/overlap.h"
#include "whimbrel/lab/collection.h"
#include "whimbrel/lab/detection/detector.h"
#include "whimbrel/lab/object_boxes.h"
#include "whimbrel/lab/stairs/collect_views.h"
#include "whimbrel/lab/stairs/seeing.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/world/generate/blocks.h"
#include "whimbrel/world/generate/rooms/course.h"
#include "whimbrel/world/shapes.h"

namespace whimbrel::stairs {
namespace {

// The recipe's `collect:` key.
struct Plan {
  int count = 1000;
  int per_world = 8;
  Pinhole lens{256, 192};
  double handheld_share = 0;
  double background_share = 0;
  std::optional<double> test_share;

  explicit Plan(const Job& job) {
    const Config config = job.recipe["collect"];
    config.allow_keys({"count", "per_world", "frame", "handheld_share", "background_share", "test_share"});
    config.read("count", count, 1, 100'000'000);
    count = job.count.value_or(count);
    config.read("per_world", per_world, 1, 10'000);
    per_world = std::clamp(count / 10, 1, per_world);
    if (config["frame"]) {
      const std::vector<double> sides = config["frame"].numbers(2, 32, 4096);
      lens = {static_cast<int>(sides[0]), static_cast<int>(sides[1])};
    }
    lens.horizontal_fov_rad = radians(job.recipe["camera"]["fov_deg"].number(20, 150));
    config.read("handheld_share", handheld_share, 0, 1);
    config.read("background_share", background_share, 0, 1);
    if (config["test_share"]) test_share = config["test_share"].number(0, 0.9);
  }
};

// The look of a hand-written SDF world.
void strip_textures(World& world, bool has_ceilings, Random random) {
  std::map<Kind, Colour> colours;
  for (Object& object : world.objects) {
    const auto grey = static_cast<float>(random.uniform(0.15, 0.9));
    const Colour tint =
        Eigen::Array3d{random.uniform(0.3, 1), random.uniform(0.3, 1), random.uniform(0.3, 1)}.cast<float>();
    colours.try_emplace(object.kind, grey * (random.chance(0.5) ? Colour::Ones() : tint));
    auto shape = std::make_shared<Shape>(*object.shape);
    for (Mesh& mesh : *shape) {
      if (!mesh.material.cut_out) mesh.material = {.colour = colours[object.kind]};
    }
    object.shape = shape;
  }
  world.light = generate_plain_light(random.fork("light"));
  if (has_ceilings) world.light.shadows = false;
}

// A ball, since haze hides the lower half of a sky.
World inside_of(const std::shared_ptr<const Texture>& panorama) {
  constexpr float kRadiusM = 5;
  Mesh ball{.material = {.colour = Colour::Ones(), .albedo = panorama}};
  add_ellipsoid(ball, {0, 0, 1.5F}, Point::Constant(kRadiusM), 48);
  for (Eigen::Vector2f& uv : ball.uvs) uv = uv.cwiseQuotient(Eigen::Vector2f(2, 1)) / (kPi * kRadiusM);
  return {"panorama",
          {{"panorama", Kind::kCeiling, std::make_shared<Shape>(Shape{std::move(ball)})}},
          {.sun = Colour::Zero(),
           .shadows = false,
           .ambient_from_sky = Colour::Ones(),
           .ambient_from_ground = Colour::Ones()}};
}

BuildingWorld draw_background(const Photos& photos, Random& random) {
  const double draw = random.uniform();
  if (draw < 0.2 && !photos.panoramas.empty()) return {inside_of(random.pick(photos.panoramas))};
  if (draw < 0.35)
    return {generate_world(random.chance(0.75) ? "town" : "suburb", random.fork("world"), photos)};
  if (draw < 0.5)
    return {generate_crowded_room(random.pick(room_kinds()), random.fork("world"), photos).world};
  return generate_building("stairs-none", random.fork("world"), photos);
}

BuildingWorld draw_world(const Job& job, const Plan& plan, Random random) {
  const Photos& photos = photos_in(job.scenario.textures);
  const std::string& asked = job.scenario.world;
  if (std::ranges::count(building_kinds(), asked) > 0)
    return generate_building(asked, random.fork("world"), photos);
  if (!asked.empty()) return {open_world(asked, random, photos)};
  if (random.chance(plan.background_share)) return draw_background(photos, random);
  constexpr std::array kKinds = {"stairs-straight", "stairs-straight", "stairs-straight", "stairs-l",
                                 "stairs-l",        "stairs-u",        "stairs-outdoor",  "stairs-outdoor",
                                 "stairs-outdoor",  "storeys-well",    "storeys-apart"};
  const char* kind = random.pick(kKinds);
  BuildingWorld drawn = generate_building(kind, random.fork("world"), photos,
                                          {.for_pictures = random.chance(plan.handheld_share + 0.1)});
  if (random.chance(drawn.building.indoors ? 0.04 : 0.2)) {
    strip_textures(drawn.world, drawn.building.indoors, random.fork("plain"));
    drawn.building.tags["light"] = "plain";
  }
  return drawn;
}

// Two flights in line look like one, so they share a box. `boxes` are keyed by object.
void join_flights_in_line(const Building& building, std::map<int, Box>& boxes) {
  const auto heading = [](const StairFlight& flight) {
    return (flight.head_W - flight.foot_W).head<2>().normalized();
  };
  for (size_t i = 1; i < building.flights.size(); ++i) {
    const StairFlight& lower = building.flights[i - 1];
    const StairFlight& upper = building.flights[i];
    if (lower.storey != upper.storey || heading(lower).dot(heading(upper)) < 0.99) continue;
    if (!boxes.contains(lower.object) || !boxes.contains(upper.object)) continue;
    boxes[lower.object] = hull_of(boxes[lower.object], boxes[upper.object]);
    boxes.erase(upper.object);
  }
}

// From the lowest to the highest point that is seen of the object.
double seen_height_m(const Rendering& frame, const Pose& X_WC, const Pinhole& lens, int object) {
  const Vec3 up_C = X_WC.rotation.conjugate() * Vec3::UnitZ();
  Eigen::AlignedBox1d span;
  for (int row = 0; row < lens.height; row += 2) {
    for (int column = 0; column < lens.width; column += 2) {
      if (frame.objects.at<int>(row, column) != object) continue;
      span.extend(up_C.transpose() * lens.unproject(column + 0.5, row + 0.5) *
                  frame.depth_m.at<float>(row, column));
    }
  }
  return span.isEmpty() ? 0 : span.volume();
}

Sample take_sample(const Job& job, const Plan& plan, const Scene& scene, const Building& building,
                   Random random) {
  const View view = draw_view(scene, building, plan.lens, plan.handheld_share, random.fork("view"));
  // More samples than pixels keep far steps from shimmering, as they do not in a real camera.
  const double detail = random.chance(0.6) ? 1.5 : 1;
  const Pinhole capture{static_cast<int>(detail * view.lens.width),
                        static_cast<int>(detail * view.lens.height), view.lens.horizontal_fov_rad};
  const std::string& asked = job.scenario.light;
  const Light light = asked.empty() ? scene.world().light
                                    : generate_light(asked, scene.world(), view.X_WC.position,
                                                     view.X_WC * Vec3(10, 0, 0), random.fork("light"));
  const Vec3 turning_C(0, 0, random.chance(0.25) ? random.uniform(-2, 2) : 0);
  const Rendering frame = render(scene, light, view.X_WC, draw_camera(capture, random.fork("camera")),
                                 random.fork("noise"), turning_C);

  Sample sample{.rgb = resize_area(frame.rgb, {view.lens.width, view.lens.height}),
                .light = asked.empty() && building.tags.contains("light") ? building.tags.at("light") : asked,
                .position_m = view.X_WC.position,
                .roll_pitch_yaw_rad = roll_pitch_yaw(view.X_WC.rotation),
                .extras = {view.name, fmt::format("{:.1f}", degrees(view.lens.horizontal_fov_rad))}};
  // A sliver, a glimpse through a gap or a single step does not show that there are stairs.
  const BoxRules rules{static_cast<float>(std::sqrt(sample.rgb.total()) / 20), 0.25F};
  std::map<int, Box> boxes;
  for (const ObjectBox& seen : object_boxes(scene.world(), Kind::kStairs, view.X_WC, view.lens, frame)) {
    if (rules.accept(seen) && seen_height_m(frame, view.X_WC, capture, seen.object) > 0.3) {
      boxes[seen.object] = seen.box;
    } else {
      sample.crowds.push_back({seen.box});
    }
  }
  join_flights_in_line(building, boxes);
  for (const auto& [object, box] : boxes) sample.boxes.push_back({box});
  return sample;
}

}  // namespace

Summary collect(const Job& job) {
  const Plan plan(job);
  check_detector_recipe(job.recipe, 1);
  if (job.camera_source)
    throw InputError("the labels of stairs need the object ids of the built-in camera; leave out --vehicle");
  const ScenarioRequest& request = job.scenario;
  const Photos& photos = photos_in(request.textures);

  // A wrong world or light is refused before anything is written.
  BuildingWorld first = draw_world(job, plan, training_stream(job.seed, 0));
  const auto first_scene = std::make_shared<const Scene>(std::move(first.world));
  take_sample(job, plan, *first_scene, first.building, training_stream(job.seed, 0));
  const bool from_file = !request.world.empty() && !is_generated(request.world);
  if (from_file && std::ranges::count(first_scene->world().objects, Kind::kStairs, &Object::kind) == 0)
    throw InputError("{} holds no stairs; put 'stairs' in the name of each flight's model", request.world);

  const DatasetDescription description{
      .skill = "stairs",
      .classes = {"stairs"},
      .lens = plan.lens,
      .seed = job.seed,
      .settings =
          fmt::format("{}\nsamples: {}\nworld: {}\nlight: {}\nphotos: {}\n", job.recipe["collect"].dump(),
                      plan.count, fs::path(request.world).filename().string(), request.light,
                      photos.textures.size() + photos.panoramas.size()),
      .extra_columns = {"view", "fov_deg"},
      .has_boxes = true};
  const size_t samples =
      collect_worlds(job, description, plan.count, plan.per_world, [&](SampleGroup& group, int wanted) {
        const Random stream = training_stream(job.seed, group.index);
        BuildingWorld drawn = from_file ? BuildingWorld() : draw_world(job, plan, stream);
        const auto scene = from_file ? first_scene : std::make_shared<const Scene>(std::move(drawn.world));
        group.world_kind = scene->world().name;
        if (plan.test_share) {
          const auto tests_before = [&](int index) { return std::floor(index * *plan.test_share + 1e-6); };
          group.split =
              tests_before(group.index + 1) > tests_before(group.index) ? Split::kTest : Split::kTrain;
        }
        for (int i = 0; i < wanted; ++i)
          group.samples.push_back(take_sample(job, plan, *scene, drawn.building, stream.fork("sample", i)));
      });
  return {{{"samples", samples}}, fmt::format("{} samples in {}", samples, job.data.string())};
}

}  // namespace whimbrel::stairs
