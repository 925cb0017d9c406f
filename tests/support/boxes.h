#pragma once

#include "whimbrel/world/shapes.h"

namespace whimbrel {

inline Object box_object(const Point& low, const Point& high, Kind kind = Kind::kWall,
                         const Material& material = {}) {
  Mesh mesh{.material = material};
  add_box(mesh, low, high);
  return {name_of(kind), kind, std::make_shared<Shape>(Shape{mesh})};
}

// Level ground at z = 0, which is object 0, and these things.
inline World world_with(std::vector<Object> things) {
  things.insert(things.begin(), box_object({-500, -500, -1}, {500, 500, 0}, Kind::kGround));
  return {"test", std::move(things)};
}

}  // namespace whimbrel
