#include "whimbrel/world/world.h"

namespace whimbrel {

const char* name_of(Kind kind) {
  constexpr std::array kNames = {"ground", "building",  "tree", "vehicle", "wall", "pole",
                                 "box",    "staircase", "rail", "ceiling", "other"};
  return kNames.at(static_cast<size_t>(kind));
}

Eigen::AlignedBox3d bounds_of(const Object& object) {
  const Eigen::Matrix4f& m = object.X_WO.matrix();
  Eigen::AlignedBox4f box;  // Four numbers fill a SIMD register.
  for (const Mesh& mesh : *object.shape) {
    for (const Eigen::Vector3f& p_O : mesh.positions)
      box.extend(m.col(0) * p_O.x() + m.col(1) * p_O.y() + m.col(2) * p_O.z() + m.col(3));
  }
  return {box.min().head<3>().cast<double>(), box.max().head<3>().cast<double>()};
}

}  // namespace whimbrel
