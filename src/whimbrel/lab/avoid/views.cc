#include "whimbrel/lab/avoid/views.h"

#include <algorithm>
#include <array>

#include "whimbrel/core/error.h"
#include "whimbrel/lab/collection.h"
#include "whimbrel/lab/worlds.h"

namespace whimbrel::avoid {
namespace {

constexpr int kAttempts = 200;

Room open_room(const ViewRules& rules, int index, const Random& stream) {
  if (!rules.world.empty() && fs::is_regular_file(rules.world)) {
    Room room{open_world(rules.world, stream)};
    for (const Object& object : room.world.objects) {
      if (object.kind != Kind::kBox) continue;
      for (const double reach_m : {-4, 4})
        room.floor_P.extend(bounds_of(object).center().head<2>() + Vec2::Constant(reach_m));
    }
    if (room.floor_P.isEmpty())
      throw InputError("{} has no box to label; put \"box\" in the names of the models to be detected",
                       rules.world);
    return room;
  }
  // Of each ten worlds one validates and one tests, so the kinds must not keep step with tens.
  const std::string& kind =
      rules.world.empty() ? room_kinds()[(index + index / 20) % room_kinds().size()] : rules.world;
  return stream.fork("layout").chance(rules.crowded_share)
             ? generate_crowded_room(kind, stream.fork("world"), rules.photos)
             : generate_course(kind, stream.fork("world"), rules.photos);
}

Quat facing(const Vec3& way_W, double roll_rad = 0) {
  return from_roll_pitch_yaw(roll_rad, -std::atan2(way_W.z(), way_W.head<2>().norm()),
                             yaw_towards(way_W.head<2>()));
}

}  // namespace

Stage::Stage(const ViewRules& rules, int index, const Random& stream)
    : Stage(rules, open_room(rules, index, stream)) {}

Stage::Stage(const ViewRules& rules, Room room)
    : rules_(rules), course_(std::move(room.course)), floor_W_(room.floor_P), scene_(std::move(room.world)) {
  for (const Object& object : scene_.world().objects) {
    if (object.kind == Kind::kBox) boxes_W_.push_back(bounds_of(object));
  }
}

bool Stage::is_free(const Vec3& point_W) const {
  const auto holds = [&](const Eigen::AlignedBox3d& box_W) { return box_W.contains(point_W); };
  return floor_W_.contains(point_W.head<2>()) && point_W.z() > 0 && point_W.z() < 2.5 &&
         std::ranges::none_of(boxes_W_, holds) && !scene_.nearest(point_W, 0.35);
}

Vec3 Stage::any_point(Random& random) const {
  const double x = random.uniform(floor_W_.min().x(), floor_W_.max().x());
  const double y = random.uniform(floor_W_.min().y(), floor_W_.max().y());
  return {x, y, random.uniform(0.4, 2.2)};
}

Viewpoint Stage::any_view(const Random& stream) const {
  Random random = stream.fork("pose");
  const bool on_course = !course_.barriers.empty();
  const bool aimed = !on_course && !boxes_W_.empty() && random.chance(0.85);
  const double fov_rad = aimed ? radians(random.uniform(45, 90)) : rules_.lens.horizontal_fov_rad;
  Pose X_WC;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const double roll_rad = random.normal(0, radians(7));
    const double pitch_rad = random.normal(radians(5), radians(11));
    X_WC = {any_point(random), from_roll_pitch_yaw(roll_rad, pitch_rad, random.uniform(-kPi, kPi))};
    if (on_course) {
      const Vec3 offset{0, random.normal(0, 1.2), random.uniform(-0.4, 1.1)};
      X_WC.position =
          course_.start_W + random.uniform(0, 0.85) * (course_.target_W - course_.start_W) + offset;
      if (random.chance(0.85))
        X_WC.rotation = from_roll_pitch_yaw(roll_rad, pitch_rad, random.normal(0, 0.35));
    } else if (aimed) {
      const Eigen::AlignedBox3d& box_W = random.pick(boxes_W_);
      const double reach_m = box_W.sizes().norm() / 2;
      const double distance_m = reach_m / std::tan(fov_rad / 2) * random.log_uniform(1.6, 6);
      const double down_rad = radians(random.uniform(-5, 65));
      const Vec3 way_W = from_roll_pitch_yaw(0, down_rad, random.uniform(-kPi, kPi)) * Vec3::UnitX();
      const Vec3 off_centre = fov_rad * Vec3{0, random.uniform(-0.2, 0.2), random.uniform(-0.3, 0.3)};
      X_WC = {box_W.center() - distance_m * way_W,
              facing(way_W, roll_rad) * from_roll_pitch_yaw(0, off_centre.y(), off_centre.z())};
      if (scene_.cast(X_WC.position, way_W, distance_m - reach_m)) continue;
    }
    if (is_free(X_WC.position)) break;
  }
  return take(X_WC, fov_rad, stream.fork("frame"));
}

Viewpoint Stage::grid_view(const Random& stream) const {
  constexpr std::array kHeightsM = {0.6, 1.2, 1.8};
  Random random = stream.fork("pose");
  Vec3 eye_W;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    eye_W = any_point(random).array().round();
    eye_W.z() = random.pick(kHeightsM);
    if (is_free(eye_W)) break;
  }
  const Vec3 way_W = boxes_W_.empty() ? Vec3::UnitX() : Vec3(random.pick(boxes_W_).center() - eye_W);
  return take({eye_W, facing(way_W)}, rules_.lens.horizontal_fov_rad, stream.fork("frame"));
}

Viewpoint Stage::take(const Pose& X_WC, double fov_rad, Random random) const {
  static const std::array<std::string, 10> kLights = {"day",      "day",  "day",   "day",   "overcast",
                                                      "overcast", "dusk", "night", "night", "glare"};
  Viewpoint view{.X_WC = X_WC, .light = rules_.light.empty() ? random.pick(kLights) : rules_.light};
  Light light = generate_light(view.light, scene_.world(), X_WC.position, X_WC * Vec3(15, 0, 0),
                               random.fork("light"), rules_.photos);
  // Any real scene beyond the fence, not only an open sky, shows what is not a box.
  if (!rules_.photos.panoramas.empty() && view.light == "day") {
    light.panorama = random.pick(rules_.photos.panoramas);
    light.panorama_yaw_rad = random.uniform(-kPi, kPi);
  }
  const Pinhole lens{rules_.lens.width, rules_.lens.height, fov_rad};
  const Vec3 turning_C{0, random.normal(0, 0.3), random.normal(0, 0.3)};
  const Rendering frame =
      render(scene_, light, X_WC, draw_camera(lens, random.fork("camera")), random.fork("noise"), turning_C);
  view.rgb = frame.rgb;
  view.boxes = object_boxes(scene_.world(), Kind::kBox, X_WC, lens, frame);
  return view;
}

}  // namespace whimbrel::avoid
