// Lays out a room or a yard: its shell, its furniture and what lies about.

#include <algorithm>
#include <limits>

#include "whimbrel/core/error.h"
#include "whimbrel/world/generate/features.h"
#include "whimbrel/world/generate/rooms/stacks.h"

namespace whimbrel {
namespace {

class Furnisher {
 public:
  Furnisher(const std::string& kind, const Random& random, const Photos& photos)
      : designer(random.fork(kind), photos), site(designer), kind_(kind), random_(random) {
    const auto found = std::ranges::find(room_kinds(), kind);
    if (found == room_kinds().end())
      throw InputError("there is no world '{}': {}", kind, suggest(kind, room_kinds()));
    setting = static_cast<Setting>(found - room_kinds().begin());
  }

  // `things` and `boxes` are counts for each square metre.
  void furnish(const Lot& floor, float height_m, float things, float boxes) {
    floor_ = floor;
    height_m_ = height_m;
    setting == Setting::kYard ? add_surroundings() : add_floor_and_ceiling();
    for (int side = 0; side < 4; ++side) add_wall(side);
    const auto count = [&](float per_m2) {
      return designer.integer(1, 1 + cvRound(8 * per_m2 * floor.half.prod()));
    };
    for (int i = count(0.03F); i > 0; --i) {
      const float length = designer.log_uniform(0.7, 3);
      put(design_rug(designer, length, 0.65F * length), any_spot(length / 2),
          kRightAngle * designer.integer(0, 1));
    }
    for (int i = count(things / 2); i > 0; --i)
      add_furniture(design_indoor_furniture(designer, setting), any_spot(1.3F), designer.between(0, 7));
    for (int i = count(boxes / 6); i > 0; --i) {
      const Point size{designer.between(0.5, 1.8), designer.between(0.4, 0.8), designer.between(0.5, 1.9)};
      const Lot lot{any_spot(1.1F), size.head<2>() / 2, designer.between(0, 7)};
      if (site.reserve(lot))
        add_stack(site, standing_at({lot.centre.x(), lot.centre.y(), 0}, lot.yaw_rad), size, true);
    }
    for (int i = count(boxes); i > 0; --i) add_loose_boxes(site, any_spot(0.5F), 1.6F);
    for (int i = count(2 * things); i > 0; --i) {
      const float size_m = designer.log_uniform(0.25, 0.8);
      const Lot lot{any_spot(0.45F), Spot::Constant(0.55F * size_m), designer.between(0, 7)};
      if (site.reserve(lot)) put(design_small_clutter(designer, size_m), lot.centre, lot.yaw_rad);
    }
  }

  Room finish(Course course, const Place& place) {
    Room room{{.name = kind_, .objects = std::move(site.objects)}, std::move(course)};
    move_to(place, room.world.objects, room.course);
    room.floor_P = {(floor_.centre - floor_.half).cast<double>(),
                    (floor_.centre + floor_.half).cast<double>()};
    room.world.light = generate_light("day", room.world, room.course.start_W, room.course.target_W,
                                      random_.fork("light"), designer.photos());
    return room;
  }

  Designer designer;
  Site site;
  Setting setting;

 private:
  Spot any_spot(float inset_m) {
    return site.any_spot({floor_.centre, (floor_.half.array() - inset_m).max(0.1F)});
  }

  void put(Object object, const Spot& spot, float yaw_rad = 0, float z = 0) {
    object.X_WO = standing_at({spot.x(), spot.y(), z}, yaw_rad);
    site.objects.push_back(std::move(object));
  }

  void add_slab(const Surface& surface, float z, const std::string& name, Kind kind) {
    Assembly model;
    add_block(model.add(surface), {0, 0, z}, {2 * floor_.half.x() + 0.4F, 2 * floor_.half.y() + 0.4F, 0.2F});
    put(model.finish(name, kind), floor_.centre);
  }

  void add_floor_and_ceiling() {
    add_slab(indoor_floor(designer, setting), -0.2F, "floor", Kind::kGround);
    add_slab(indoor_ceiling(designer, setting), height_m_, "ceiling", Kind::kCeiling);
    const Object lamp = design_ceiling_lamp(designer, setting);
    const Eigen::Array2i counts = (floor_.half.array() / designer.between(1.8, 2.8)).ceil().cast<int>();
    for (int i = 0; i < counts.prod(); ++i) {
      const int row = i / counts.x();
      const Eigen::Array2f share = (2 * Eigen::Array2f(i % counts.x(), row) + 1) / counts.cast<float>() - 1;
      put(lamp, floor_.centre + (share * floor_.half.array()).matrix(), 0, height_m_);
    }
  }

  void add_surroundings() {
    constexpr std::array kGrounds = {Pattern::kGrass, Pattern::kSoil, Pattern::kAsphalt, Pattern::kPaving};
    put(design_plain(designer.ground(designer.pick(kGrounds)), "ground"), Spot::Zero(), 0, -0.01F);
    if (designer.chance(0.75))
      add_slab(indoor_floor(designer, Setting::kWarehouse), -0.2F, "paving", Kind::kGround);
    const Object tree =
        design_tree(designer, static_cast<Species>(designer.integer(0, 2)), designer.between(4, 8));
    for (int i = designer.integer(2, 7); i > 0; --i) {
      const Spot way = direction_of(designer.uniform(0, 2 * kPi)).cast<float>();
      const float reach = 1 / way.cwiseAbs().cwiseQuotient(floor_.half + Spot(6, 6)).maxCoeff();
      const Object thing = i % 3 == 0 ? design_car(designer) : tree;
      put(thing, floor_.centre + reach * designer.between(1, 1.5) * way, designer.between(0, 7));
    }
    for (const float end : {-1.0F, 1.0F})
      put(design_lamp_post(designer, 5),
          floor_.centre + end * Spot(floor_.half.x() / 2, floor_.half.y() + 0.6F));
  }

  // The wall's own frame has x along it and y out of the room.
  void add_wall(int side) {
    const float half = floor_.half[side % 2];
    const float yaw_rad = kRightAngle * side;
    const Lot wall{Lot{floor_.centre, {}, yaw_rad}.at(0, floor_.half[1 - side % 2]), {}, yaw_rad};
    const bool fence = setting == Setting::kYard && side != 0 && designer.chance(0.65);
    if (fence) {
      if (designer.chance(0.7)) put(design_boundary(designer, 2 * half), wall.at(0, 0.5F), yaw_rad);
    } else {
      if (side == 0 || designer.chance(0.25)) wall_surface_ = indoor_wall(designer, setting);
      Assembly model;
      add_block(model.add(wall_surface_), {0, 0.1F, 0}, {2 * half + 0.4F, 0.2F, height_m_});
      add_block(model.add(designer.chance(0.3) ? timber(designer) : designer.plain(designer.grey(0.2, 0.9))),
                Point::Zero(), {2 * half, 0.03F, 0.1F});
      put(model.finish("wall", Kind::kWall), wall.centre, yaw_rad);
      float x = designer.between(1, 2) - half;
      while (x < half - 1) {
        put(design_wall_fitting(designer, setting), wall.at(x, 0), yaw_rad);
        x += designer.between(1.9, 3.2);
      }
    }
    float x = designer.between(0, 1.5) - half;
    while (x < half) {
      const Furniture piece = design_indoor_furniture(designer, setting);
      const Eigen::AlignedBox3f bounds = bounds_of(piece.object).cast<float>();
      x += bounds.sizes().x();
      if (x < half) add_furniture(piece, wall.at(x - bounds.max().x(), -bounds.max().y() - 0.13F), yaw_rad);
      x += designer.between(0.1, 2.2);
    }
  }

  void add_furniture(const Furniture& piece, const Spot& spot, float yaw_rad) {
    const Eigen::AlignedBox3f bounds = bounds_of(piece.object).cast<float>();
    const Spot middle = Lot{spot, {}, yaw_rad}.at(bounds.center().x(), bounds.center().y());
    if (!site.reserve({middle, bounds.sizes().head<2>() / 2, yaw_rad})) return;
    put(piece.object, spot, yaw_rad);
    const Eigen::Affine3f X_WF = site.objects.back().X_WO;
    for (const Furniture::Shelf& shelf : piece.shelves)
      fill(X_WF * Eigen::Translation3f(shelf.centre), shelf.room);
  }

  void fill(const Eigen::Affine3f& X_WS, const Point& room) {
    const bool storage = setting == Setting::kWarehouse;
    if (room.z() > 0.7F && designer.chance(0.5)) {
      return add_stack(site, X_WS, room.cwiseProduct(Point{0.95F, 0.85F, designer.between(0.5, 1)}), true);
    }
    float x = designer.between(0, 0.3) * room.x();
    while (x < room.x() - 0.25F) {
      const Point size = draw_carton_size(designer).cwiseMin(Point(room.x() - x, 0.9F * room.y(), room.z()));
      const bool box = designer.chance(storage ? 0.5 : 0.25);
      Object thing =
          box ? design_carton(designer, size)
              : design_small_clutter(designer, std::min({size.x(), 0.55F * room.z(), 0.8F * room.y()}));
      thing.X_WO = X_WS * standing_at({x + size.x() / 2 - room.x() / 2, 0, 0}, designer.between(-0.2, 0.2));
      if (box || designer.chance(0.7)) site.objects.push_back(thing);
      x = x + size.x() + designer.between(0.05, 0.6);
    }
  }

  std::string kind_;
  Random random_;
  Lot floor_;
  float height_m_ = 0;
  Surface wall_surface_;
};

}  // namespace

const std::vector<std::string>& room_kinds() {
  static const std::vector<std::string> kKinds = {"home", "office", "warehouse", "yard"};
  return kKinds;
}

Room generate_course(const std::string& kind, Random random, const Photos& photos, const Place& place) {
  Furnisher furnisher(kind, random, photos);
  Designer& designer = furnisher.designer;
  const float length = designer.between(10, 25);
  const float height =
      furnisher.setting == Setting::kWarehouse ? designer.between(4, 7) : designer.between(3.1, 3.7);
  const bool outdoors = furnisher.setting == Setting::kYard;
  Course course = lay_out_course(furnisher.site, length,
                                 outdoors ? std::numeric_limits<float>::infinity() : height - kLampDropM);
  // Things on shelves overhang them a little.
  const Spot clear = Spot(length / 2, 0).array() + static_cast<float>(kCourseMarginM) + 0.2F;
  furnisher.site.roads.push_back({{length / 2, 0}, clear});
  furnisher.furnish({{length / 2, 0}, clear + Spot{designer.between(1, 2), designer.between(1.3, 3)}}, height,
                    0.15F, 0.08F);
  return furnisher.finish(std::move(course), place);
}

Room generate_crowded_room(const std::string& kind, Random random, const Photos& photos) {
  Furnisher furnisher(kind, random, photos);
  Designer& designer = furnisher.designer;
  const bool large = furnisher.setting == Setting::kWarehouse;
  const Spot half = Spot{designer.between(2, 4.5), designer.between(1.7, 3.5)} * (large ? 1.3F : 1);
  furnisher.furnish({Spot::Zero(), half}, large ? designer.between(3.5, 6) : designer.between(2.7, 3.2),
                    0.25F, 0.3F);
  return furnisher.finish({Vec3::Zero(), Vec3::UnitX()}, {});
}

}  // namespace whimbrel
