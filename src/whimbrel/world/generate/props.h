#pragma once

// Single things of exact size, for worlds laid out by hand. Their looks come from `random`.

#include "whimbrel/core/random.h"
#include "whimbrel/world/world.h"

namespace whimbrel {

// Where the middle of a thing's base stands. Its length lies along its own x axis: east at zero yaw.
struct Place {
  Vec3 position_W = Vec3::Zero();
  double yaw_rad = 0;
};

// Level at z = 0, out to the horizon.
Object make_flat_ground(Random random);

// Each height is that of the thing's highest point above its base, roof and all.
Object make_building(const Place& place, double length_m, double width_m, double height_m, Random random);
Object make_tree(const Place& place, double height_m, Random random);
Object make_bus(const Place& place, double length_m, double height_m, Random random);
Object make_wall(const Place& place, double length_m, double height_m, Random random);
Object make_pole(const Place& place, double height_m, double radius_m, Random random);

// `generate_light` lights it at night.
Object make_lamp_post(const Place& place, double height_m, Random random);

}  // namespace whimbrel
