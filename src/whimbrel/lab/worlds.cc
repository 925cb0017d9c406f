#include "whimbrel/lab/worlds.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "whimbrel/core/error.h"
#include "whimbrel/world/generate/forest/forest.h"
#include "whimbrel/world/generate/journey.h"
#include "whimbrel/world/generate/rooms/course.h"
#include "whimbrel/world/generate/stairs/building.h"
#include "whimbrel/world/sdf/load.h"

namespace whimbrel {
namespace {

std::vector<std::string> generated_kinds() {
  std::vector<std::string> kinds = world_kinds();
  kinds.insert(kinds.end(), room_kinds().begin(), room_kinds().end());
  kinds.insert(kinds.end(), building_kinds().begin(), building_kinds().end());
  kinds.insert(kinds.end(), {kForest, kJourney});
  return kinds;
}

}  // namespace

Random training_stream(uint64_t seed, int index) { return {seed, "training", static_cast<uint64_t>(index)}; }
Random evaluation_stream(uint64_t seed, int index) {
  return {seed, "evaluation", static_cast<uint64_t>(index)};
}

const Photos& photos_in(const std::vector<std::string>& folders) {
  static std::mutex mutex;
  static std::map<std::vector<std::string>, Photos> loaded;
  const std::scoped_lock lock(mutex);
  if (!loaded.contains(folders)) loaded[folders] = load_photos({folders.begin(), folders.end()});
  return loaded[folders];
}

bool is_generated(const std::string& world) { return std::ranges::count(generated_kinds(), world) > 0; }

World open_world(const std::string& world, const Random& stream, const Photos& photos) {
  if (std::ranges::count(building_kinds(), world) > 0)
    return generate_building(world, stream.fork("world"), photos).world;
  if (world == kForest) return generate_forest({}, stream.fork("world"), photos).world;
  if (world == kJourney) return generate_journey(stream.fork("world"), photos).world;
  if (is_generated(world)) return generate_world(world, stream.fork("world"), photos);
  if (fs::exists(world)) return load_sdf(world);
  throw InputError("--world: '{}' is neither an SDF file nor a kind of world; {}", world,
                   suggest(world, generated_kinds()));
}

std::shared_ptr<const Scene> open_scene(const std::string& world, const Random& stream,
                                        const Photos& photos) {
  if (is_generated(world)) return std::make_shared<Scene>(open_world(world, stream, photos));
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<const Scene>> held;
  if (const std::scoped_lock lock(mutex); auto scene = held[world].lock()) return scene;
  auto scene = std::make_shared<const Scene>(open_world(world, stream));
  const std::scoped_lock lock(mutex);
  held[world] = scene;
  return scene;
}

std::shared_ptr<const Scene> hold_if_file(const std::string& world) {
  std::error_code unreadable;
  return is_generated(world) || !fs::exists(world, unreadable) ? nullptr : open_scene(world, {0, "unused"});
}

World open_world_to_view(const std::string& world, uint64_t seed, const std::string& light,
                         const std::vector<std::string>& textures, const Pose& X_WC) {
  const Photos& photos = photos_in(textures);
  const Random stream = evaluation_stream(seed, 0);
  World opened = open_world(world, stream, photos);
  if (!light.empty())
    opened.light =
        generate_light(light, opened, X_WC.position, X_WC * Vec3(30, 0, 0), stream.fork("light"), photos);
  return opened;
}

}  // namespace whimbrel
