#include "whimbrel/cli/commands/view_options.h"

#include <algorithm>
#include <sstream>

#include "whimbrel/core/error.h"
#include "whimbrel/world/generate/rooms/course.h"
#include "whimbrel/world/generate/stairs/building.h"

namespace whimbrel {

void ViewOptions::declare_world(Arguments& arguments) {
  arguments.text(
      "--world", world,
      "town, suburb, airfield, island, grassland, forest, home, office, warehouse, yard, stairs, storeys, "
      "another kind in docs/worlds.md, or an SDF file");
  arguments.text("--light", light, "day, overcast, dusk, night, fog or glare; by default the world's own");
  arguments.texts("--textures", textures, "Folders of photo textures and panoramas to mix in");
  arguments.seed(seed);
}

void ViewOptions::declare(Arguments& arguments) {
  declare_world(arguments);
  arguments.numbers("--pose", pose, 6, 6,
                    "X,Y,Z,ROLL,PITCH,YAW in metres and degrees; positive pitch looks down");
  arguments.text("--size", size, "WIDTHxHEIGHT in pixels");
  arguments.number("--fov", fov_deg, 1, 170, "The horizontal field of view in degrees");
}

Pose ViewOptions::X_WC() const {
  if (pose.empty() && std::ranges::count(room_kinds(), world) > 0) return {{0, 0, 1.1}};
  if (pose.empty() && std::ranges::count(building_kinds(), world) > 0) return {{-1.4, 0, 1.1}};
  if (pose.empty()) return {{-kWorldHalfSizeM, 0, 12}, from_roll_pitch_yaw(0, radians(10), 0)};
  return {{pose[0], pose[1], pose[2]},
          from_roll_pitch_yaw(radians(pose[3]), radians(pose[4]), radians(pose[5]))};
}

Pinhole ViewOptions::lens() const {
  Pinhole result{0, 0, radians(fov_deg)};
  std::istringstream typed(size);
  char by = 0;
  typed >> result.width >> by >> result.height;
  if (!typed.eof() || (by != 'x' && by != 'X') || std::min(result.width, result.height) < 1 ||
      std::max(result.width, result.height) > kLongestViewSide) {
    throw InputError("--size: '{}' is not like 640x480, with sides from 1 to {}", size, kLongestViewSide);
  }
  return result;
}

World ViewOptions::open() const { return open_world_to_view(world, seed, light, textures, X_WC()); }

}  // namespace whimbrel
