#pragma once

#include <functional>

#include "whimbrel/world/generate/things.h"

namespace whimbrel {

using Spot = Eigen::Vector2f;

constexpr auto kHalfSize = static_cast<float>(kWorldHalfSizeM);
constexpr auto kRightAngle = static_cast<float>(kPi / 2);

// A rectangle on the map, with its length along its own x axis.
struct Lot {
  Spot centre = Spot::Zero();
  Spot half = Spot::Constant(kHalfSize);
  float yaw_rad = 0;

  Spot at(float along_m, float across_m) const;
  bool overlaps(const Lot& other) const;
};

// Heights on a square grid around the origin. Beyond it, and by default everywhere, the ground is at zero.
class Terrain {
 public:
  Terrain() = default;
  explicit Terrain(const std::function<float(const Spot&)>& height_m);

  float height_at(const Spot& spot) const;
  void add_to(Mesh& mesh, float lowest_m, float highest_m) const;  // The triangles whose middles lie between.

 private:
  Point vertex(int column, int row) const;

  std::vector<float> heights_m_;
};

// A world while it is being laid out. It keeps things apart, off the roads and on the ground.
class Site {
 public:
  explicit Site(Designer& world_designer) : designer(world_designer) {}

  // Stands the object there, whatever else does.
  void put(Object object, const Spot& spot, float yaw_rad = 0, float scale = 1);

  // Each returns false, and changes nothing, if there is no room.
  bool reserve(const Lot& lot, bool on_road = false);
  bool place(const Object& object, const Spot& spot, float yaw_rad, float scale = 1, bool on_road = false);

  // Each tries a few spots for every object, and leaves out those that fit nowhere.
  void scatter(int count, const std::function<Object()>& design, const Lot& area = {});
  void scatter_copies(int count, const std::vector<Object>& kinds, const Lot& area = {});

  Spot any_spot(const Lot& area = {});

  Designer& designer;
  Terrain terrain;
  float shore_m = -1;  // Nothing is placed on ground lower than this.
  std::vector<Lot> roads;
  std::vector<Object> objects;

 private:
  float lowest_ground(const Lot& lot) const;
  void find_room(const Object& object, const Lot& area, float scale);

  std::vector<Lot> taken_;
};

}  // namespace whimbrel
