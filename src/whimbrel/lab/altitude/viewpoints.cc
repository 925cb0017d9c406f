#include "whimbrel/lab/altitude/viewpoints.h"

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/lab/flight_plots.h"

namespace whimbrel::altitude {
namespace {

// At the base, middle or top of an obstacle or above it, facing it from near or far.
Viewpoint facing_obstacle(const Scene& scene, const Obstacles& obstacles, Random& random) {
  const Eigen::AlignedBox3d& box = obstacles.pick(random);
  const double base_m = std::max(box.min().z(), obstacles.ground_at(box.center().head<2>()));
  const double top_m = box.max().z();
  const std::array<std::pair<const char*, double>, 4> levels = {
      {{"base", base_m + random.uniform(0.4, 2.2)},
       {"middle", base_m + random.uniform(0.2, 0.9) * (top_m - base_m)},
       {"top", top_m + random.uniform(-2, 0.5)},
       {"above", top_m + random.uniform(0.5, 3.5)}}};
  const auto& [name, height_m] = random.pick(levels);
  const double yaw_rad = random.uniform(-kPi, kPi);
  Vec3 forward_W = Vec3::Zero();
  forward_W.head<2>() = direction_of(yaw_rad);
  const Vec3 left_W = Vec3::UnitZ().cross(forward_W);
  const double reach_m = 0.5 * box.sizes().head<2>().norm();

  // The distance counts from the face that the camera would meet, or would pass over.
  Vec3 aim_W = box.center() + random.uniform(-0.6, 0.6) * reach_m * left_W;
  aim_W.z() = std::min(height_m, top_m - 0.25 * std::min(top_m - base_m, 6.0));
  const auto face = scene.cast(aim_W - (reach_m + 0.5) * forward_W, forward_W, 2 * reach_m + 1);
  const double distance_m = height_m > top_m + 0.5 ? random.uniform(-3, 12) : random.log_uniform(0.7, 20);
  Vec3 position_W = (face ? face->point_W : aim_W) - distance_m * forward_W;
  position_W += random.normal(0, 0.15 + 0.06 * std::abs(distance_m)) * left_W;
  position_W.z() = height_m;
  return Viewpoint{position_W, {0, 0, yaw_rad}, name};
}

Viewpoint anywhere(const Scene& scene, const Obstacles& obstacles, const ViewpointRules& rules, double choice,
                   Random& random) {
  Vec2 point_W = obstacles.empty() ? Vec2::Zero() : Vec2(obstacles.pick(random).center().head<2>());
  const double spread_m = random.log_uniform(3, 50);
  point_W += spread_m * direction_of(random.uniform(-kPi, kPi));
  double yaw_rad = random.uniform(-kPi, kPi);
  const double top_m = skyline_at(scene, point_W, direction_of(yaw_rad), 1);
  const auto at = [&](double height_m, const char* name) {
    return Viewpoint{{point_W.x(), point_W.y(), height_m}, {0, 0, yaw_rad}, name};
  };
  if (choice < 0.3) return at(top_m + random.log_uniform(rules.too_high_m, 170), "high");
  if (choice < 0.7) return at(top_m + random.log_uniform(0.8, rules.too_high_m), "cruise");
  Viewpoint street = at(obstacles.ground_at(point_W) + random.log_uniform(0.3, 2.5), "street");
  // Streets and corridors are mostly seen along their walls.
  const auto side = scene.cast(street.position_W, {std::cos(yaw_rad), std::sin(yaw_rad), 0}, 6);
  if (side && std::abs(side->normal_W.z()) < 0.3) {
    street.roll_pitch_yaw_rad.z() = std::atan2(side->normal_W.y(), side->normal_W.x()) +
                                    (random.chance(0.5) ? kPi : -kPi) / 2 + random.normal(0, 0.15);
  }
  return street;
}

// Inside a hall, mostly looking along it.
std::optional<Viewpoint> indoors(const Scene& scene, Random& random) {
  std::vector<const Object*> halls;
  for (const Object& object : scene.world().objects) {
    if (object.name.starts_with("hall")) halls.push_back(&object);
  }
  if (halls.empty()) return std::nullopt;
  const Object& hall = *random.pick(halls);
  const Eigen::AlignedBox3d box_O = bounds_of({.shape = hall.shape});
  Vec3 p_O = box_O.center();
  for (const int axis : {0, 1}) p_O[axis] += random.uniform(-0.45, 0.45) * box_O.sizes()[axis];
  p_O.z() = random.log_uniform(0.35, 2);
  const Eigen::Affine3d X_WO = hall.X_WO.cast<double>();
  const double along_rad = std::atan2(X_WO(1, 0), X_WO(0, 0)) + (random.chance(0.6) ? 0 : kPi);
  return Viewpoint{
      X_WO * p_O, {0, 0, along_rad + random.normal(0, random.chance(0.7) ? 0.15 : 1.5)}, "indoors"};
}

// Along the foot of a building.
std::optional<Viewpoint> along_wall(const Scene& scene, const Obstacles& obstacles, Random& random) {
  const Eigen::AlignedBox3d& box = obstacles.pick(random);
  if (box.sizes().minCoeff() < 4) return std::nullopt;
  const Vec2 outwards_W = direction_of(random.uniform(-kPi, kPi));
  const Vec2 from_W = box.center().head<2>() + 0.55 * box.sizes().head<2>().norm() * outwards_W;
  const Vec3 eye_W(from_W.x(), from_W.y(), obstacles.ground_at(from_W) + random.log_uniform(0.35, 1.5));
  const auto wall = scene.cast(eye_W, {-outwards_W.x(), -outwards_W.y(), 0}, 40);
  if (!wall || std::abs(wall->normal_W.z()) > 0.3) return std::nullopt;
  const double side_rad = random.chance(0.5) ? kPi / 2 : -kPi / 2;
  const double yaw_rad =
      std::atan2(wall->normal_W.y(), wall->normal_W.x()) + side_rad + random.normal(0, 0.2);
  return Viewpoint{wall->point_W + random.log_uniform(0.8, 6) * wall->normal_W, {0, 0, yaw_rad}, "street"};
}

// Turns the view into one of a nearby person, or failing that of some other small thing, from the same
// heading.
void face_small_thing(const Scene& scene, Viewpoint& view, Random& random) {
  const Object* best = nullptr;
  double best_m = 15;
  for (const Object& object : scene.world().objects) {
    const Vec3 p_WO = object.X_WO.translation().cast<double>();
    const double distance_m = (p_WO - view.position_W).norm() + (object.name.starts_with("person") ? 0 : 9);
    if (object.kind == Kind::kOther && distance_m < best_m) best = &object, best_m = distance_m;
  }
  if (best == nullptr) return;
  const Vec2 forward_W = direction_of(view.roll_pitch_yaw_rad.z());
  const double distance_m = random.log_uniform(0.7, 6);
  view.position_W.head<2>() = best->X_WO.translation().head<2>().cast<double>() - distance_m * forward_W +
                              random.normal(0, 0.3) * Vec2(-forward_W.y(), forward_W.x());
}

// Near the ground, where a small vehicle meets corridors, facades and people.
std::optional<Viewpoint> low_down(const Scene& scene, const Obstacles& obstacles, bool inside, bool at_thing,
                                  Random& random) {
  std::optional<Viewpoint> view = inside ? indoors(scene, random) : std::nullopt;
  if (!view && !obstacles.empty()) view = along_wall(scene, obstacles, random);
  if (view && at_thing) face_small_thing(scene, *view, random);
  return view;
}

bool can_fly_at(const Scene& scene, const Obstacles& obstacles, const Viewpoint& view, Random& random) {
  const Vec3& position_W = view.position_W;
  if (position_W.z() < obstacles.ground_at(position_W.head<2>()) + 0.3 || scene.nearest(position_W, 0.28))
    return false;
  if (view.name == "indoors") return true;
  // A few views from inside closed buildings are kept, to stand for rooms.
  const auto overhead = scene.cast(position_W, Vec3::UnitZ(), 100);
  const Kind kind = overhead ? scene.world().objects[overhead->object].kind : Kind::kTree;
  return kind == Kind::kTree || kind == Kind::kPole || (kind == Kind::kBuilding && random.chance(0.1));
}

}  // namespace

Pose Viewpoint::X_WC() const {
  return {position_W,
          from_roll_pitch_yaw(roll_pitch_yaw_rad.x(), roll_pitch_yaw_rad.y(), roll_pitch_yaw_rad.z())};
}

Viewpoint draw_viewpoint(const Scene& scene, const Obstacles& obstacles, const ViewpointRules& rules,
                         Random random) {
  const bool at_obstacle = random.chance(0.65) && !obstacles.empty();
  const double choice = random.uniform();
  const bool low = random.chance(rules.low_share);
  const bool inside = random.chance(0.6);
  const bool at_thing = random.chance(0.4);
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const std::optional<Viewpoint> down =
        low && attempt < 20 ? low_down(scene, obstacles, inside, at_thing, random) : std::nullopt;
    Viewpoint view = down          ? *down
                     : at_obstacle ? facing_obstacle(scene, obstacles, random)
                                   : anywhere(scene, obstacles, rules, choice, random);
    if (!can_fly_at(scene, obstacles, view, random)) continue;
    // Flight leans a vehicle a little, mostly forwards; gusts and braking lean it a lot.
    const auto lean = [&](double mean) {
      const double share = random.chance(0.25) ? random.uniform(-1, 1) : random.normal(mean, 0.22);
      return rules.tilt_rad * std::clamp(share, -1.0, 1.0);
    };
    const double roll_rad = lean(0);
    view.roll_pitch_yaw_rad.x() = rules.roll_rad ? std::copysign(*rules.roll_rad, roll_rad) : roll_rad;
    view.roll_pitch_yaw_rad.y() = std::max(lean(0.12), -0.7 * rules.tilt_rad);
    return view;
  }
  throw InputError("the world '{}' has no free space near its obstacles to take pictures from",
                   scene.world().name);
}

}  // namespace whimbrel::altitude
