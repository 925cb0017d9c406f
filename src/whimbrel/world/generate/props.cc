// The public ways in: whole worlds, and single things of exact size.

#include "whimbrel/world/generate/props.h"

#include <algorithm>
#include <optional>

#include "whimbrel/core/error.h"
#include "whimbrel/world/generate/layouts.h"
#include "whimbrel/world/generate/rooms/course.h"

namespace whimbrel {
namespace {

const Photos kNoPhotos;

// Stretches the object a little, so that with its eaves, bumpers or leaves it has the size asked for.
Object fit(Object object, const Place& place, std::optional<double> length_m, std::optional<double> width_m,
           double height_m) {
  const Eigen::AlignedBox3d box = bounds_of(object);
  const Vec3 stretch(length_m ? *length_m / box.sizes().x() : 1, width_m ? *width_m / box.sizes().y() : 1,
                     height_m / box.max().z());
  const Vec3 middle(length_m ? box.center().x() : 0, width_m ? box.center().y() : 0, 0);
  const Eigen::Affine3d X_WO = Eigen::Translation3d(place.position_W) *
                               Eigen::AngleAxisd(place.yaw_rad, Vec3::UnitZ()) * Eigen::Scaling(stretch) *
                               Eigen::Translation3d(-middle);
  object.X_WO = X_WO.cast<float>();
  return object;
}

}  // namespace

Object make_flat_ground(Random random) {
  Designer designer(random, kNoPhotos);
  return design_plain(designer.ground(designer.chance(0.6) ? Pattern::kGrass : Pattern::kAsphalt), "ground");
}

Object make_building(const Place& place, double length_m, double width_m, double height_m, Random random) {
  Designer designer(random, kNoPhotos);
  const Roof roof = height_m > 14 ? Roof::kFlat : static_cast<Roof>(designer.integer(0, 2));
  return fit(design_building(designer, Point(length_m, width_m, height_m), roof, true), place, length_m,
             width_m, height_m);
}

Object make_tree(const Place& place, double height_m, Random random) {
  Designer designer(random, kNoPhotos);
  const Species species = designer.chance(0.65) ? Species::kBroadleaf : Species::kConifer;
  return fit(design_tree(designer, species, height_m), place, {}, {}, height_m);
}

Object make_bus(const Place& place, double length_m, double height_m, Random random) {
  Designer designer(random, kNoPhotos);
  return fit(design_bus(designer, length_m, height_m), place, length_m, {}, height_m);
}

Object make_wall(const Place& place, double length_m, double height_m, Random random) {
  Designer designer(random, kNoPhotos);
  return fit(design_wall(designer, length_m, height_m), place, length_m, {}, height_m);
}

Object make_pole(const Place& place, double height_m, double radius_m, Random random) {
  Designer designer(random, kNoPhotos);
  return fit(design_pole(designer, height_m, radius_m), place, {}, {}, height_m);
}

Object make_lamp_post(const Place& place, double height_m, Random random) {
  Designer designer(random, kNoPhotos);
  return fit(design_lamp_post(designer, height_m), place, {}, {}, height_m);
}

const std::vector<std::string>& world_kinds() {
  static const std::vector<std::string> kKinds = {"town", "suburb", "airfield", "island", "grassland"};
  return kKinds;
}

World generate_world(const std::string& kind, Random random, const Photos& photos) {
  if (std::ranges::count(room_kinds(), kind) > 0) return generate_course(kind, random, photos).world;
  constexpr std::array kLayouts = {lay_out_town, lay_out_suburb, lay_out_airfield, lay_out_island,
                                   lay_out_grassland};
  const auto found = std::ranges::find(world_kinds(), kind);
  if (found == world_kinds().end())
    throw InputError("there is no world '{}': {}", kind, suggest(kind, world_kinds()));
  Designer designer(random.fork(kind), photos);
  Site site(designer);
  kLayouts.at(found - world_kinds().begin())(site);
  World world{.name = kind, .objects = std::move(site.objects)};
  world.light = generate_light("day", world, Vec3::Zero(), Vec3::UnitX(), random.fork("light"), photos);
  return world;
}

}  // namespace whimbrel
