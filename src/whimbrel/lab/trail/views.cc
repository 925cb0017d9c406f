#include "whimbrel/lab/trail/views.h"

#include <fmt/format.h>

#include <algorithm>

#include "whimbrel/core/image.h"
#include "whimbrel/lab/altitude/labels.h"
#include "whimbrel/lab/collection.h"
#include "whimbrel/skills/levelling.h"
#include "whimbrel/skills/trail/options.h"
#include "whimbrel/world/generate/blocks.h"

namespace whimbrel::trail {
namespace {

constexpr double kRigJitterRad = radians(10);
constexpr double kDepthRangeM = 15;

}  // namespace

Shooting::Shooting(const Config& recipe) {
  const Config camera = recipe["camera"];
  const Options flying = Options::read(recipe["fly"]);
  size = {camera["width"].integer(16, 2048), camera["height"].integer(16, 2048)};
  lens = {flying.frame_aspect > 0 ? cvRound(flying.frame_aspect * size.height) : size.width, size.height,
          radians(camera["fov_deg"].number(20, 150))};
  levelled = flying.level_frames;
  recipe["collect"].read("supersampled_share", supersampled_share, 0, 1);
  if (const Config grid = recipe["collect"]["depth_grid"]) {
    const std::vector<double> sides = grid.numbers(2, 2, std::min(size.width, size.height));
    depth_grid = {static_cast<int>(sides[0]), static_cast<int>(sides[1])};
  }
}

std::vector<std::string> view_columns() {
  std::vector<std::string> columns = {"view"};
  columns.insert(columns.end(), kValueNames.begin(), kValueNames.end());
  return columns;
}

std::string draw_light_kind(Random& random) {
  constexpr std::array kKinds = {"day", "day", "day", "overcast", "dusk", "fog"};
  return random.pick(kKinds);
}

Photographer::Photographer(Forest forest, std::string light, const Photos& photos)
    : map_(std::move(forest.map)),
      scene_(std::move(forest.world)),
      labeller_(map_),
      light_(std::move(light)),
      photos_(photos) {}

std::optional<Photographer::Stand> Photographer::stand_at(const Trail& trail, int station, double offset_m,
                                                          double yaw_rad, double height_m) const {
  const Vec2 aside_W = offset_m * direction_of(trail.yaw_rad(station - 1, station + 1) + kPi / 2);
  Vec3 eye_W = trail.at(station).point_W + Vec3(aside_W.x(), aside_W.y(), height_m);
  const auto below = scene_.cast(eye_W, -Vec3::UnitZ(), 4);
  if (!below || scene_.nearest(eye_W, 0.35)) return std::nullopt;
  const bool ground = scene_.world().objects[below->object].kind == Kind::kGround;
  return Stand{eye_W, yaw_rad, ground ? below->distance_m : height_m};
}

Sample Photographer::rig_view(const Shooting& shooting, Class direction, Random random) const {
  const Trail& trail = map_.main();
  while (true) {
    const int station = random.integer(map_.start, map_.end);
    const double offset_m = random.uniform(-0.35, 0.35) * trail.at(station).width_m;
    const double yaw_rad = trail.yaw_rad(station, station + Trail::steps(3)) +
                           (direction - kCentre) * kClassStepRad + random.uniform(-1, 1) * kRigJitterRad;
    const auto stand = stand_at(trail, station, offset_m, yaw_rad, random.uniform(1.2, 1.8));
    // Where two ways part, the trail has no one direction.
    const auto at_fork = [&](const Trail& branch) {
      return std::abs(station - branch.fork) <= Trail::steps(4);
    };
    if (!stand || std::ranges::any_of(map_.branches(), at_fork)) continue;
    if (labeller_.label(stand->eye_W, yaw_rad, 0).direction == direction)
      return shoot(shooting, *stand, "rig", random);
  }
}

Sample Photographer::free_view(const Shooting& shooting, Random random) const {
  std::vector<int> crossings;
  for (int i = 0; i <= map_.main().last(); ++i) {
    if (map_.main().at(i).hurdle_m > 0 || std::isfinite(map_.main().at(i).headroom_m)) crossings.push_back(i);
  }
  while (true) {
    const Trail* trail = random.chance(0.7) ? &map_.main() : &random.pick(map_.trails);
    int station = random.integer(0, trail->last());
    double turn_rad = random.chance(0.15) ? kPi : 0;
    if (const double lot = random.uniform(); lot < 0.36 && !map_.branches().empty()) {
      const Trail& branch = random.pick(map_.branches());
      const int past = Trail::steps(random.uniform(-6, 6));
      trail = past > 0 && random.chance(0.5) ? &branch : &map_.main();
      station = past + (trail == &branch ? 0 : branch.fork);
      turn_rad = 0;
    } else if (lot > 0.75 && !crossings.empty()) {
      trail = &map_.main();
      station = random.pick(crossings) - (turn_rad == 0 ? 1 : -1) * Trail::steps(random.uniform(1, 6));
    }
    const double stray = random.uniform();
    const double offset_m = stray < 0.06   ? random.uniform(-9, 9)
                            : stray < 0.22 ? random.uniform(-2.2, 2.2)
                                           : random.normal(0, 0.4);
    turn_rad += random.chance(0.85) ? random.normal(0, radians(18)) : radians(random.uniform(-100, 100));
    const double height_m = random.chance(0.5) ? random.uniform(0.6, 2.4) : random.uniform(1.1, 1.7);
    if (const auto stand = stand_at(*trail, station, offset_m,
                                    trail->yaw_rad(station - 2, station + 4) + turn_rad, height_m))
      return shoot(shooting, *stand, "free", random);
  }
}

Sample Photographer::shoot(const Shooting& shooting, const Stand& stand, const char* view,
                           Random random) const {
  const Vec3 angles_rad{random.normal(0, radians(7)), random.normal(radians(7), radians(7)), stand.yaw_rad};
  const Pose X_WC{stand.eye_W, from_roll_pitch_yaw(angles_rad.x(), angles_rad.y(), angles_rad.z())};
  std::string kind = light_.empty() ? draw_light_kind(random) : light_;
  Light light =
      generate_forest_light(kind, stand.eye_W, X_WC * Vec3(20, 0, 0), random.fork("light"), photos_);
  if (light_.empty() && random.chance(0.08)) {
    kind = "plain";
    light = generate_plain_light(random.fork("plain"));
  }
  CameraOptions camera = draw_camera(shooting.lens, random.fork("camera"));
  camera.supersampling = random.chance(shooting.supersampled_share) ? 2 : 1;
  const Vec3 turning_C{random.normal(0, 0.4), random.normal(0, 0.4), random.normal(0, 0.5)};
  const Rendering frame = render(scene_, light, X_WC, camera, random.fork("noise"), turning_C);

  const auto [direction, values] = labeller_.label(stand.eye_W, stand.yaw_rad, stand.height_m);
  Sample sample{.rgb = frame.rgb, .label = direction};
  Quat q_LC = Quat::Identity();
  if (shooting.levelled) {
    // The vehicle's estimate of its tilt is a little off.
    const Vec2 error_rad{random.normal(0, radians(0.7)), random.normal(0, radians(0.7))};
    q_LC = from_roll_pitch_yaw(error_rad.x(), error_rad.y(), 0) * tilt_from_view(X_WC.rotation);
    sample.rgb = level_image(sample.rgb, shooting.lens.horizontal_fov_rad, q_LC);
  }
  sample.rgb = resize_area(sample.rgb, shooting.size);
  if (!shooting.depth_grid.empty()) {
    sample.depth_m = altitude::nearest_depth_grid(frame.depth_m, shooting.lens.horizontal_fov_rad, q_LC,
                                                  shooting.depth_grid, kDepthRangeM);
  }
  sample.light = kind;
  sample.position_m = stand.eye_W;
  sample.roll_pitch_yaw_rad = angles_rad;
  sample.extras = {view};
  for (const std::optional<double>& value : values)
    sample.extras.push_back(value ? fmt::format("{:.3f}", *value) : "");
  return sample;
}

}  // namespace whimbrel::trail
