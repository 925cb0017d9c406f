#pragma once

// Each thing stands on z = 0 around the origin, with its length along x.

#include "whimbrel/world/generate/designer.h"

namespace whimbrel {

enum class Roof { kFlat, kGable, kHip, kShed, kBarrel };

// The box that a roof covers; `high.z()` is its eaves.
struct Block {
  Point low;
  Point high;
};

// `rise_m` is the roof's height above the eaves. Gable ends and parapets go into `walls`.
void add_roof(Designer& designer, Assembly& model, Mesh& walls, const Surface& covering, const Block& block,
              Roof roof, float rise_m);

// `size` is the length, width and height with the roof. One that is not `boxy` may have wings and balconies.
Object design_building(Designer& designer, const Point& size, Roof roof, bool boxy = false);
Object design_far_building(Designer& designer, const Point& size);
Object design_hall(Designer& designer, const Point& size);  // Open at one or both ends, to be walked into.

enum class Species { kBroadleaf, kConifer, kPoplar, kPalm, kBare, kBush };

Object design_tree(Designer& designer, Species species, float height_m);
Object design_weeds(Designer& designer);
Object design_rock(Designer& designer, float size_m);

Object design_car(Designer& designer);
Object design_bus(Designer& designer, float length_m, float height_m);
Object design_lorry(Designer& designer);
Object design_aircraft(Designer& designer, float length_m);
Object design_boat(Designer& designer);

Object design_wall(Designer& designer, float length_m, float height_m);
Object design_boundary(Designer& designer, float length_m);  // A low wall, a fence or a hedge.
Object design_pole(Designer& designer, float height_m, float radius_m);
Object design_lamp_post(Designer& designer, float height_m);
Object design_sign(Designer& designer);
Object design_mast(Designer& designer, float height_m);
Object design_tank(Designer& designer);
Object design_container(Designer& designer);

Object design_street_clutter(Designer& designer);
Object design_furniture(Designer& designer);

// A box that stands on `base`, the middle of its underside.
inline void add_block(Mesh& mesh, const Point& base, const Point& size) {
  add_box(mesh, base - Point(size.x() / 2, size.y() / 2, 0),
          base + Point(size.x() / 2, size.y() / 2, size.z()));
}

inline void add_post(Mesh& mesh, const Point& base, float height_m, float radius_m, int sides = 6) {
  add_cylinder(mesh, base, base + Point(0, 0, height_m), radius_m, radius_m, sides);
}

}  // namespace whimbrel
