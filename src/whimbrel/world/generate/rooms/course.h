#pragma once

// Homes, offices, warehouses and yards with cardboard boxes. Every box is one object of Kind::kBox.

#include <string>
#include <vector>

#include "whimbrel/world/generate.h"
#include "whimbrel/world/generate/props.h"

namespace whimbrel {

// "home", "office", "warehouse" and "yard".
const std::vector<std::string>& room_kinds();

// Below the ceiling and above 0.05 m, only boxes stand this near to a course's straight line, seen from
// above. Everything beyond, walls included, is solid too.
constexpr double kCourseMarginM = 3.1;

// Boxes that cross the straight line at the height of flight.
struct Barrier {
  enum class Way {
    kAround,  // At most 1.8 m wide, and 2.4 to 3.2 m high. Another stack may shut one side.
    kOver,    // From margin to margin, and 1.2 to 1.4 m high.
    kEither,  // As narrow, and 1.3 to 1.8 m high.
  };

  Way way = Way::kEither;
  double along_m = 0;  // From the start.
  double top_m = 0;    // Above the floor.
};

struct Course {
  Vec3 start_W;                   // In the air, 1 to 1.15 m above the floor.
  Vec3 target_W;                  // At the same height, 10 to 25 m away.
  std::vector<Barrier> barriers;  // 4 m or more from the start and each other. One at least is kAround.
  double ceiling_m = 0;           // Of the lowest lamp, above the floor; infinite outdoors.
};

struct Room {
  World world;                  // Named after its kind, in daylight; see `generate_light`.
  Course course;                // It has no barriers if the room is crowded.
  Eigen::AlignedBox2d floor_P;  // Between the walls or fences, in the frame of the place.
};

// The course starts above `place` and runs along its heading. With the default place, the world is the one
// that `generate_world` gives. Throws InputError if there is no such kind.
Room generate_course(const std::string& kind, Random random, const Photos& photos = {},
                     const Place& place = {});

// A smaller room with no course: furniture, clutter and boxes stand all over it.
Room generate_crowded_room(const std::string& kind, Random random, const Photos& photos = {});

// Adds barriers and loose boxes, but no floor or clutter, on level ground at the height of `place`.
Course add_box_course(World& world, const Place& place, double length_m, Random random,
                      const Photos& photos = {});

}  // namespace whimbrel
