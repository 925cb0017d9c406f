#pragma once

#include <embree4/rtcore.h>

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "whimbrel/world/world.h"

namespace whimbrel {

struct SceneTree;

struct Hit {
  double distance_m = 0;
  Vec3 point_W;
  Vec3 normal_W;  // Of unit length, towards the asker.
  int object = 0;
};

// A world made ready for ray and distance queries. Every method may be called from many threads.
class Scene {
 public:
  explicit Scene(World world);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;
  ~Scene();

  const World& world() const { return world_; }

  // The first solid surface along a unit direction. Cut-out leaves are solid all over their card.
  std::optional<Hit> cast(const Vec3& origin_W, const Vec3& direction_W, double max_distance_m) const;

  // The nearest solid surface within `max_distance_m`.
  std::optional<Hit> nearest(const Vec3& point_W, double max_distance_m) const;

  // The first contact of a ball that moves in a straight line; `distance_m` is how far it got.
  std::optional<Hit> sweep(const Vec3& from_W, const Vec3& to_W, double radius_m) const;

  // The highest solid surface above or below this point.
  std::optional<Hit> top_at(const Vec2& point_W) const;

  // One mesh of one object, as Embree's hits name it.
  struct Part {
    const Mesh* mesh;
    int object;
    Eigen::Matrix3f normal_to_world;
  };

  // The visible surfaces, for the camera to draw. The first call prepares them.
  const SceneTree& tree() const;

  // The same for sensors that trace their own ray packets.
  RTCScene visible() const;
  const Part& visible_part(unsigned instance, unsigned geometry) const {
    return visible_.part(instance, geometry);
  }

 private:
  struct Layer {
    RTCScene scene = nullptr;
    std::vector<Part> parts;
    std::vector<uint32_t> first_part;  // By the id of a geometry or instance in `scene`.

    const Part& part(unsigned instance, unsigned geometry) const {
      return parts[instance == RTC_INVALID_GEOMETRY_ID ? first_part[geometry]
                                                       : first_part[instance] + geometry];
    }
  };

  void build(Layer& layer, bool for_sight) const;

  World world_;
  Layer solid_;
  mutable Layer visible_;
  mutable std::once_flag visible_built_;
  mutable std::shared_ptr<const SceneTree> tree_;
  mutable std::once_flag tree_built_;
};

}  // namespace whimbrel
