#pragma once

// What any indoor world is made of.

#include "whimbrel/world/generate/things.h"

namespace whimbrel {

enum class Setting { kHome, kOffice, kWarehouse, kYard };

// Boards, tiles, carpet or concrete; paint, wallpaper, panels or masonry. Each may be one of the user's
// photos.
Surface indoor_floor(Designer& designer, Setting setting);
Surface indoor_wall(Designer& designer, Setting setting);
Surface indoor_ceiling(Designer& designer, Setting setting);

Surface tinted(Designer& designer, Pattern pattern, const Colour& colour, float tile_m);
Colour timber_colour(Designer& designer);
Surface timber(Designer& designer);
Surface fabric(Designer& designer);

// It stands on z = 0 around the origin, with its length along x and its back towards +y.
struct Furniture {
  // A level place where things can stand.
  struct Shelf {
    Point centre;
    Point room;  // Length, depth and free height.
  };

  Object object;
  std::vector<Shelf> shelves;
};

// Sofas, beds, desks, chairs, cupboards, shelves, racks, appliances and pallets, as suits the setting.
Furniture design_indoor_furniture(Designer& designer, Setting setting);

// Plants, bags, cushions, buckets, cases, crates and the like, about `size_m` long. None is a cardboard box,
// but many are brown or box-shaped.
Object design_small_clutter(Designer& designer, float size_m);

// A door, window, picture, board, curtain or radiator. It is at most 0.12 m thick, has its back on y = 0,
// faces -y, is centred on x = 0 and is at its own height above the floor at z = 0, below 2.3 m.
Object design_wall_fitting(Designer& designer, Setting setting);

// A rug or mat, flat on the floor.
Object design_rug(Designer& designer, float length_m, float width_m);

// It hangs at most `kLampDropM` below z = 0, and is of Kind::kCeiling with a mesh that glows.
constexpr float kLampDropM = 0.15F;
Object design_ceiling_lamp(Designer& designer, Setting setting);

// A cardboard box of this length, width and height, of Kind::kBox. Its flaps may stand open, beyond that
// size, only if it `may_be_open`.
Object design_carton(Designer& designer, const Point& size, bool may_be_open = false);

// A padded envelope, also of Kind::kBox.
Object design_mailer(Designer& designer, const Point& size);

// Whether the world has a ceiling lamp. If so, `generate_light` gives `generate_indoor_light`.
bool has_ceiling_lamps(const World& world);

// Ambient light with occlusion, and the ceiling lamps. `brightness` is 1 by day and about 0.02 in the dark.
Light generate_indoor_light(const World& world, float brightness, Random random);

}  // namespace whimbrel
