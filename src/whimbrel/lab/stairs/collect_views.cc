#include "whimbrel/lab/stairs/collect_views.h"

#include <algorithm>

#include "whimbrel/core/error.h"

namespace whimbrel::stairs {
namespace {

const Vec3 kUp = Vec3::UnitZ();

struct Aim {
  std::string name;
  Vec3 eye_W;
  Vec3 towards_W;
  Vec3 anchor_W;  // In free air. An eye that sees it is not inside anything.
};

Vec3 level(double yaw_rad, double length_m) {
  return {length_m * std::cos(yaw_rad), length_m * std::sin(yaw_rad), 0};
}

Vec3 jitter(Random& random, double deviation_m) {
  return {random.normal(0, deviation_m), random.normal(0, deviation_m), random.normal(0, deviation_m)};
}

Aim along_route(const Building& building, Random& random) {
  const int leg = random.integer(1, static_cast<int>(building.route_W.size()) - 1);
  const Vec3 along = building.route_W[leg] - building.route_W[leg - 1];
  const Vec3 anchor = building.route_W[leg - 1] + random.uniform() * along + kUp;
  const bool down = random.chance(0.4);
  const double yaw_rad =
      yaw_towards(along.head<2>()) + (down ? kPi : 0) + random.normal(0, random.chance(0.2) ? 1.5 : 0.3);
  const Vec3 eye = anchor + jitter(random, 0.25);
  return {down ? "descending" : "climbing", eye, eye + level(yaw_rad, 1) - random.uniform(0.05, 0.55) * kUp,
          anchor};
}

// From the floor or landing at either end of a flight, or from its own steps.
Aim at_flight(const Building& building, bool handheld, Random& random) {
  const StairFlight& flight = random.chance(0.35) ? building.flights[0] : random.pick(building.flights);
  const Vec3 along = flight.head_W - flight.foot_W;
  const bool down = random.chance(handheld ? 0.2 : 0.3);
  const double heading_rad = yaw_towards(along.head<2>());
  const double away_m = down       ? random.uniform(-0.3, 1.2)
                        : handheld ? random.log_uniform(1.2, 5.5) - 1
                                   : random.log_uniform(0.7, 9);
  const Vec3 aside = level(heading_rad + kPi / 2, flight.width_m);
  const double height_m = handheld ? random.uniform(1.1, 1.8) : random.uniform(0.15, 1.8);
  const Vec3 eye = (down ? flight.head_W : flight.foot_W) + random.normal(0, 0.2) * aside + height_m * kUp +
                   level(heading_rad + (down ? 0 : kPi) + random.normal(0, 0.45), away_m);
  const double share = random.uniform(0.15, 0.7);
  const Vec3 anchor = flight.foot_W + share * along + 0.3 * kUp;
  Vec3 towards = anchor - 0.2 * kUp + random.normal(0, 0.1) * aside;
  if (!handheld) {
    const double yaw_rad = yaw_towards((anchor - eye).head<2>()) + random.uniform(-0.75, 0.75);
    towards = eye + level(yaw_rad, 1) - random.uniform(down ? 0.2 : 0, 0.55) * kUp;
  }
  return {down ? "from the head" : "from the foot", eye, towards, anchor};
}

// From any side, also from above.
Aim at_object(const Object& object, Random& random) {
  const Eigen::AlignedBox3d box = bounds_of(object);
  const Mesh& mesh = random.pick(*object.shape);
  const Vec3 corner = (object.X_WO * random.pick(mesh.positions)).cast<double>();
  Vec3 towards = corner + random.uniform(0.5, 1) * (box.center() - corner);
  const bool steps = object.kind == Kind::kStairs;
  Vec3 eye = towards + level(random.uniform(-kPi, kPi),
                             random.log_uniform(1, 5) + box.sizes().maxCoeff() * (steps ? 0.2 : 0.6));
  eye.z() = steps ? towards.z() + random.uniform(0, 3.2) : box.min().z() + random.uniform(0.2, 1.5);
  if (!steps) towards.z() = std::min(towards.z(), eye.z() + 3);
  return {steps ? "around" : "elsewhere", eye, towards, steps ? Vec3(towards + 0.3 * kUp) : eye};
}

Aim draw_aim(const World& world, const Building& building, bool handheld, Random& random) {
  const double draw = random.uniform();
  if (!building.flights.empty() && draw < 0.8)
    return !handheld && draw < 0.45 ? along_route(building, random) : at_flight(building, handheld, random);
  if (building.flights.empty() && !building.route_W.empty() && draw < 0.3)
    return along_route(building, random);
  std::vector<const Object*> steps;
  std::vector<const Object*> others;
  for (const Object& object : world.objects) {
    if (object.kind == Kind::kStairs) steps.push_back(&object);
    constexpr std::array kSights = {Kind::kOther, Kind::kBuilding, Kind::kWall, Kind::kGround};
    if (std::ranges::count(kSights, object.kind) > 0 && bounds_of(object).sizes().maxCoeff() < 60)
      others.push_back(&object);
  }
  if (steps.empty() && others.empty()) {
    const Vec3 eye = 1.5 * kUp;
    return {"elsewhere", eye, eye + level(random.uniform(-kPi, kPi), 1) + random.uniform(-0.7, 0.4) * kUp,
            eye};
  }
  const bool at_steps =
      others.empty() || (!steps.empty() && random.chance(building.flights.empty() ? 0.85 : 0.5));
  Aim aim = at_object(*random.pick(at_steps ? steps : others), random);
  if (!at_steps && !building.route_W.empty()) aim.anchor_W = random.pick(building.route_W) + kUp;
  return aim;
}

bool is_clear(const Scene& scene, const Aim& aim) {
  const Vec3 sight = aim.anchor_W - aim.eye_W;
  const Vec3 gaze = (aim.towards_W - aim.eye_W).normalized();
  return !scene.nearest(aim.eye_W, 0.14) && !scene.cast(aim.eye_W, gaze, 0.45) &&
         (sight.isZero() || !scene.cast(aim.eye_W, sight.normalized(), sight.norm())) &&
         scene.cast(aim.eye_W, -kUp, 6);
}

Pinhole any_lens(const Pinhole& own, Random& random) {
  constexpr std::array kShapes = {0.75, 0.75, 0.75, 0.5625, 1.0, 4.0 / 3, 4.0 / 3, 16.0 / 9};
  const double shape = random.pick(kShapes);
  const double width = std::sqrt(own.width * own.height * shape);
  const double half_diagonal = std::tan(radians(random.uniform(55, 105)) / 2);
  return {static_cast<int>(width), static_cast<int>(width / shape),
          2 * std::atan(half_diagonal * shape / std::hypot(shape, 1))};
}

}  // namespace

View draw_view(const Scene& scene, const Building& building, const Pinhole& lens, double handheld_share,
               Random random) {
  const bool handheld = random.chance(handheld_share);
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const Aim aim = draw_aim(scene.world(), building, handheld, random);
    if (!is_clear(scene, aim)) continue;
    const Vec3 gaze = aim.towards_W - aim.eye_W;
    const double roll_rad = random.normal(0, random.chance(0.15) ? 0.25 : 0.06);
    const double pitch_rad = random.normal(0, 0.11) - std::atan2(gaze.z(), gaze.head<2>().norm());
    const double yaw_rad = random.normal(0, 0.08) + yaw_towards(gaze.head<2>());
    return {aim.name,
            {aim.eye_W, from_roll_pitch_yaw(roll_rad, pitch_rad, yaw_rad)},
            handheld ? any_lens(lens, random) : lens};
  }
  throw InputError("the world '{}' has no room for a camera; give it a floor and something to look at",
                   scene.world().name);
}

}  // namespace whimbrel::stairs
