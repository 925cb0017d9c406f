#include "whimbrel/lab/altitude/obstacles.h"

#include "whimbrel/lab/worlds.h"

namespace whimbrel::altitude {

Obstacles::Obstacles(const Scene& scene, double lowest_m) : scene_(scene) {
  const bool generated = is_generated(scene.world().name);
  std::map<const Shape*, Eigen::AlignedBox3d> shapes;
  for (const Object& object : scene.world().objects) {
    if (object.kind == Kind::kGround || !object.solid) continue;
    const auto [own, is_new] = shapes.try_emplace(object.shape.get());
    if (is_new) own->second = bounds_of({.shape = object.shape});
    const Eigen::AlignedBox3d box = own->second.transformed(object.X_WO.cast<double>());
    const bool scenery = generated && box.center().head<2>().cwiseAbs().maxCoeff() > kWorldHalfSizeM;
    if (!scenery && box.sizes().z() >= lowest_m) by_kind_[object.kind].push_back(box);
  }
  for (const auto& [kind, boxes] : by_kind_) {
    kinds_.insert(kinds_.end(), kind == Kind::kBuilding || kind == Kind::kTree ? 2 : 1, kind);
  }
}

const Eigen::AlignedBox3d& Obstacles::pick(Random& random) const {
  return random.pick(by_kind_.at(random.pick(kinds_)));
}

double Obstacles::ground_at(const Vec2& point_W) const {
  double ground_m = 0;
  for (std::optional<Hit> hit = scene_.top_at(point_W); hit;
       hit = scene_.cast(hit->point_W - 0.01 * Vec3::UnitZ(), -Vec3::UnitZ(), 1e3)) {
    ground_m = hit->point_W.z();
    if (scene_.world().objects[hit->object].kind == Kind::kGround) break;
  }
  return ground_m;
}

}  // namespace whimbrel::altitude
