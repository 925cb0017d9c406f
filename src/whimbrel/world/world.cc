#include "whimbrel/world/world.h"

namespace whimbrel {

const char* name_of(Kind kind) {
  constexpr std::array kNames = {"ground", "building",  "tree", "vehicle", "wall", "pole",
                                 "box",    "staircase", "rail", "ceiling", "other"};
  return kNames.at(static_cast<size_t>(kind));
}

Eigen::AlignedBox3d bounds_of(const Object& object) {
  Eigen::AlignedBox3f box;
  for (const Mesh& mesh : *object.shape) {
    for (const Eigen::Vector3f& p_O : mesh.positions) box.extend(object.X_WO * p_O);
  }
  return box.cast<double>();
}

}  // namespace whimbrel
