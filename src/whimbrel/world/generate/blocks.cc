#include "whimbrel/world/generate/blocks.h"

#include "whimbrel/world/generate/props.h"
#include "whimbrel/world/shapes.h"

namespace whimbrel {
namespace {

float between(Random& random, double low, double high) {
  return static_cast<float>(random.log_uniform(low, high));
}

Colour plain_colour(Random& random, double grey_chance) {
  Colour colour = Colour::Constant(between(random, 0.12, 1));
  if (random.chance(grey_chance)) return colour;
  const double palest = random.log_uniform(0.02, 0.6);
  for (float& channel : colour) channel = between(random, palest, 1);
  return colour * static_cast<float>(random.uniform(0.35, 1) / colour.maxCoeff());
}

Object draw_block(Random& random) {
  Mesh mesh{.material = {.colour = plain_colour(random, 0.4)}};
  Kind kind = Kind::kBuilding;
  const double choice = random.uniform();
  const float height = between(random, 1.5, 25);
  if (choice < 0.35) {
    const float half_length = between(random, 1, 12);
    const float half_width = between(random, 1, 12);
    add_box(mesh, {-half_length, -half_width, 0}, {half_length, half_width, height});
  } else if (choice < 0.65) {
    kind = Kind::kWall;
    const float half_length = between(random, 3, 30);
    add_box(mesh, {-half_length, 0, 0}, {half_length, between(random, 0.05, 1), std::min(height, 15.F)});
  } else if (choice < 0.8) {
    kind = Kind::kPole;
    const float radius = between(random, 0.05, 2.5);
    add_cylinder(mesh, Point::Zero(), {0, 0, std::max(height, 3.F)}, radius, radius);
  } else if (choice < 0.88) {
    kind = Kind::kOther;
    const float radius = between(random, 0.5, 4);
    add_ellipsoid(mesh, {0, 0, radius}, Point::Constant(radius), 16);
  } else if (choice < 0.95) {
    return make_tree({}, random.uniform(4, 14), random.fork("tree", random.bits()));
  } else {
    return make_building({}, 14, 9, random.uniform(5, 18), random.fork("building", random.bits()));
  }
  return {"block", kind, std::make_shared<Shape>(Shape{std::move(mesh)})};
}

}  // namespace

World generate_blocks(Random random) {
  Mesh plane{.material = {.colour = plain_colour(random, 0.55)}};
  const float half_size = between(random, 100, 3000);
  add_card(plane, {-half_size, -half_size, 0}, {2 * half_size, 0, 0}, {0, 2 * half_size, 0});
  World world{"blocks", {{"ground", Kind::kGround, std::make_shared<Shape>(Shape{std::move(plane)})}}};
  for (int count = static_cast<int>(random.log_uniform(1, 25)); count > 0; --count) {
    Object& block = world.objects.emplace_back(draw_block(random));
    block.X_WO.prerotate(Eigen::AngleAxisf(static_cast<float>(random.uniform(-kPi, kPi)), Point::UnitZ()));
    Point place = Point::Zero();
    for (float& coordinate : place.head<2>()) coordinate = static_cast<float>(random.uniform(-45, 45));
    block.X_WO.pretranslate(place);
  }
  return world;
}

Light generate_plain_light(Random random) {
  Light light;
  const double height_rad = random.uniform(0.5, 1.5);
  light.towards_sun = from_roll_pitch_yaw(0, -height_rad, random.uniform(-kPi, kPi)) * Vec3::UnitX();
  light.sun = Colour::Constant(between(random, 0.4, 1.1));
  light.shadows = random.chance(0.75);
  light.visibility_m = random.log_uniform(5e3, 1e7);
  if (random.chance(0.3)) return light;
  light.ambient_from_sky = light.ambient_from_ground = Colour::Constant(between(random, 0.06, 0.7));
  const Colour blue(between(random, 0.15, 0.6), between(random, 0.45, 0.75), between(random, 0.75, 1));
  light.zenith = light.horizon =
      random.chance(0.5) ? blue : Colour(Colour::Constant(between(random, 0.2, 0.95)));
  return light;
}

}  // namespace whimbrel
