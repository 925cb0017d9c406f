#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/world/generate/rooms/course.h"
#include "whimbrel/world/generate/rooms/interior.h"

namespace whimbrel {
namespace {

Vec3 sky_direction(double bearing_rad, double elevation_deg) {
  const double level = std::cos(radians(elevation_deg));
  return {level * std::cos(bearing_rad), level * std::sin(bearing_rad), std::sin(radians(elevation_deg))};
}

void place_sun(Light& light, Designer& designer, double lowest_deg, double highest_deg) {
  const double bearing = designer.uniform(0, 2 * kPi);
  light.towards_sun = sky_direction(bearing, designer.uniform(lowest_deg, highest_deg));
}

void set_ambient(Light& light, Designer& designer, const Colour& from_sky) {
  light.ambient_from_sky = from_sky;
  light.ambient_from_ground =
      designer.vary(Colour(1.05, 1, 0.85), 0.2) * from_sky.mean() * designer.between(0.4, 0.8);
}

// A room or a wood, drawn at infinity, would teach that walls and trunks are far away. An open sky is smooth
// from 15 degrees up, and bluer than a ceiling.
bool shows_open_sky(const Texture& panorama) {
  constexpr int kColumns = 64;
  const int level = std::max(0, panorama.side_log2() - 7);
  const auto at = [&](int column, int row, int channel) {
    const uint32_t texel = panorama.sample(1.0F * column / kColumns, 0.2F + 0.025F * row, level);
    return static_cast<int>((texel >> (8 * channel)) & 255);
  };
  int edges = 0;
  int blueness = 0;
  for (int i = 0; i < 9 * kColumns; ++i) {
    const int column = i % kColumns;
    const int row = i / kColumns;
    edges += std::abs(at(column, row, 1) - at(column + 1, row, 1)) > 20 ? 1 : 0;
    blueness += at(column, row, 2) - at(column, row, 0);
  }
  return edges < 0.06 * 9 * kColumns && blueness >= 0;
}

void set_day(Light& light, Designer& designer, const Photos& photos) {
  place_sun(light, designer, 18, 80);
  light.sun = designer.vary({0.95F, 0.88F, 0.76F}, 0.3);
  light.shadows = designer.chance(0.93);
  set_ambient(light, designer, designer.vary({0.36F, 0.4F, 0.47F}, 0.35));
  const float haze = designer.between(0, 0.5);
  light.horizon = designer.vary({0.62F, 0.72F, 0.85F}, 0.2);
  light.zenith = (1 - haze) * designer.vary({0.1F, 0.26F, 0.7F}, 0.35) + haze * light.horizon;
  light.visibility_m = designer.log_uniform(1200, 15000);
  if (designer.chance(0.7)) light.clouds = pick_texture(Pattern::kClouds, designer);
  light.cloud_tint = designer.grey(0.8, 1.15);
  if (designer.chance(0.1)) {  // The blank backdrop of a simple simulator.
    light.zenith = light.horizon = designer.vary(designer.grey(0.3, 0.85), 0.1);
    light.clouds = nullptr;
  } else if (!photos.panoramas.empty() && designer.chance(0.5)) {
    const auto& panorama = designer.pick(photos.panoramas);
    if (shows_open_sky(*panorama)) light.panorama = panorama;
    light.panorama_tint = designer.vary(Colour::Constant(1.2F), 0.25);
    light.panorama_yaw_rad = designer.uniform(0, 2 * kPi);
  }
}

void set_overcast(Light& light, Designer& designer) {
  place_sun(light, designer, 30, 80);
  const Colour sky = designer.vary({0.66F, 0.68F, 0.72F}, 0.25);
  light.sun = designer.grey(0.08, 0.3);
  light.shadows = designer.chance(0.4);
  set_ambient(light, designer, sky * designer.between(0.7, 1));
  light.horizon = sky * designer.between(0.95, 1.4);
  light.zenith = light.horizon * designer.between(0.65, 1.15);
  if (designer.chance(0.75)) light.clouds = pick_texture(Pattern::kOvercast, designer);
  light.cloud_tint = light.zenith * 1.2F;
  light.visibility_m = designer.log_uniform(600, 6000);
}

void set_fog(Light& light, Designer& designer) {
  set_overcast(light, designer);
  light.clouds = nullptr;
  light.shadows = false;
  light.zenith = light.horizon * designer.between(0.92, 1.05);
  light.visibility_m = designer.log_uniform(45, 250);
}

// A lamp post is a pole with a mesh that glows.
void switch_on_lamps(Light& light, Designer& designer, const World& world, float brightness) {
  for (const Object& object : world.objects) {
    if (object.kind != Kind::kPole) continue;
    for (const Mesh& mesh : *object.shape) {
      if (mesh.material.glow.maxCoeff() == 0 || designer.chance(0.08)) continue;
      Eigen::AlignedBox3f lantern;
      for (const Point& p_O : mesh.positions) lantern.extend(object.X_WO * p_O);
      const float height = lantern.min().z() - object.X_WO.translation().z();
      light.lamps.push_back(
          {.position_W = lantern.center().cast<double>() - 0.4 * Vec3::UnitZ(),
           .intensity = brightness * height * height * mesh.material.glow / mesh.material.glow.maxCoeff()});
    }
  }
}

void set_dusk(Light& light, Designer& designer, const World& world) {
  place_sun(light, designer, 2, 14);
  light.sun = designer.vary({0.75F, 0.42F, 0.2F}, 0.5);
  set_ambient(light, designer, designer.vary({0.17F, 0.17F, 0.24F}, 0.4));
  light.zenith = designer.vary({0.07F, 0.11F, 0.28F}, 0.5);
  light.horizon =
      designer.vary(designer.chance(0.7) ? Colour(0.75, 0.42, 0.25) : Colour(0.4, 0.35, 0.45), 0.4);
  if (designer.chance(0.7)) light.clouds = pick_texture(Pattern::kClouds, designer);
  light.cloud_tint = designer.vary({0.55F, 0.34F, 0.3F}, 0.5);
  light.visibility_m = designer.log_uniform(1000, 8000);
  light.glow = designer.between(0, 0.5);
  if (designer.chance(0.4)) switch_on_lamps(light, designer, world, 0.25F);
}

void set_night(Light& light, Designer& designer, const World& world) {
  place_sun(light, designer, 15, 70);  // The moon.
  const auto level = static_cast<float>(designer.log_uniform(0.02, 0.07));
  light.sun = level * designer.between(0.2, 1.5) * Colour(0.8, 0.9, 1.1);
  light.shadows = designer.chance(0.5);
  set_ambient(light, designer, level * designer.vary({0.8F, 0.9F, 1.2F}, 0.3));
  light.zenith = level * designer.vary({0.08F, 0.12F, 0.3F}, 0.7);
  light.horizon =
      level * designer.vary(designer.chance(0.5) ? Colour(0.3, 0.38, 0.6) : Colour(0.6, 0.45, 0.35), 0.6);
  if (designer.chance(0.5)) light.clouds = pick_texture(Pattern::kClouds, designer);
  light.cloud_tint = light.horizon * designer.between(0.7, 1.3);
  light.visibility_m = designer.log_uniform(600, 6000);
  light.glow = designer.between(0.25, 1);
  switch_on_lamps(light, designer, world, designer.between(0.3, 1));
}

// A direction near the bearing in which nothing stands within `distance_m`, if there is one that is low
// enough to be in view. Glare from behind a house would be no glare.
Vec3 clear_way(Designer& designer, const World& world, const Vec3& from_W, double bearing_rad,
               double distance_m) {
  std::vector<Eigen::AlignedBox3d> boxes;
  for (const Object& object : world.objects) {
    if (object.kind != Kind::kGround) boxes.push_back(bounds_of(object));
  }
  Vec3 way;
  for (int attempt = 0; attempt < 24; ++attempt) {
    const double aside = designer.uniform(-1, 1) * (0.25 + 0.012 * attempt);
    way = sky_direction(bearing_rad + aside, attempt + designer.uniform(3, 10));
    const auto blocks = [&](const Eigen::AlignedBox3d& box) {
      const Eigen::Array3d a = (box.min() - from_W).array() / way.array();
      const Eigen::Array3d b = (box.max() - from_W).array() / way.array();
      return std::max(0.0, a.min(b).maxCoeff()) <= std::min(distance_m, a.max(b).minCoeff());
    };
    if (std::ranges::none_of(boxes, blocks)) break;
  }
  return way;
}

void set_glare(Light& light, Designer& designer, const World& world, const Vec3& from_W, const Vec3& to_W) {
  const Vec3 ahead = to_W - from_W;
  const double bearing = yaw_towards(ahead.head<2>());
  if (designer.chance(0.45)) {
    set_day(light, designer, {});
    light.towards_sun = clear_way(designer, world, from_W, bearing, 1e4);
    light.sun = designer.vary({1.9F, 1.6F, 1.15F}, 0.3);
    light.horizon = designer.vary({1.15F, 1.05F, 0.9F}, 0.2);
    light.shadows = true;
    return;
  }
  designer.chance(0.5) ? set_night(light, designer, world) : set_dusk(light, designer, world);
  const double distance = std::max(12.0, ahead.norm() * designer.uniform(0.4, 1.1));
  const Vec3 way = clear_way(designer, world, from_W, bearing, distance);
  light.lamps.push_back(
      {.position_W = from_W + distance * way,
       .intensity = designer.vary({1, 0.95F, 0.85F}, 0.3) * static_cast<float>(0.5 * distance * distance),
       .direction_W = -way,
       .cone_half_angle_rad = radians(designer.uniform(25, 55)),
       .glare = designer.uniform(0.3, 1)});
}

// Under a roof the weather only sets the brightness, and glare is a torch in a dim room.
Light light_indoors(const std::string& kind, Designer& designer, const World& world, const Vec3& from_W,
                    const Vec3& to_W) {
  const double usual = kind == "night" ? 0.025 : kind == "dusk" || kind == "glare" ? 0.25 : 1;
  Light light =
      generate_indoor_light(world, usual * designer.log_uniform(0.7, 1.3), designer.fork("indoors"));
  if (kind == "glare") {
    const Vec3 way = clear_way(designer, {}, from_W, yaw_towards((to_W - from_W).head<2>()), 0);
    light.lamps.push_back({.position_W = from_W + designer.uniform(4, 9) * way,
                           .intensity = Colour::Constant(8),
                           .direction_W = -way,
                           .cone_half_angle_rad = radians(50),
                           .glare = designer.uniform(0.05, 0.3)});
  }
  return light;
}

}  // namespace

const std::vector<std::string>& light_kinds() {
  static const std::vector<std::string> kKinds = {"day", "overcast", "dusk", "night", "fog", "glare"};
  return kKinds;
}

Light generate_light(const std::string& kind, const World& world, const Vec3& from_W, const Vec3& to_W,
                     Random random, const Photos& photos) {
  Designer designer(random, photos);
  if (has_ceiling_lamps(world) && std::ranges::count(light_kinds(), kind) > 0)
    return light_indoors(kind, designer, world, from_W, to_W);
  Light light;
  if (std::ranges::count(room_kinds(), world.name) > 0) light.occlusion_m = 0.5F;
  if (kind == "day") {
    set_day(light, designer, photos);
  } else if (kind == "overcast") {
    set_overcast(light, designer);
  } else if (kind == "dusk") {
    set_dusk(light, designer, world);
  } else if (kind == "night") {
    set_night(light, designer, world);
  } else if (kind == "fog") {
    set_fog(light, designer);
  } else if (kind == "glare") {
    set_glare(light, designer, world, from_W, to_W);
  } else {
    throw InputError("there is no light '{}': {}", kind, suggest(kind, light_kinds()));
  }
  return light;
}

}  // namespace whimbrel
