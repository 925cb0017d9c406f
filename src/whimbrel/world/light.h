#pragma once

#include <memory>
#include <vector>

#include "whimbrel/core/frames.h"
#include "whimbrel/world/texture.h"

namespace whimbrel {

// Linear red, green and blue. A white surface under a light of 1 shows as 1: white at an exposure of 1.
using Colour = Eigen::Array3f;

// A point light, or a spotlight if its cone is narrowed. It casts no shadow.
struct Lamp {
  Vec3 position_W = Vec3::Zero();
  Colour intensity = Colour::Constant(20);  // The light at one metre; it falls with the square of distance.
  Vec3 direction_W = -Vec3::UnitZ();
  double cone_half_angle_rad = kPi;
  double glare = 0.02;  // How strongly it washes out a camera that it shines into; 1 blinds much of it.
};

// The default is a clear day.
struct Light {
  Vec3 towards_sun = Vec3(0.36, -0.48, 0.8);
  Colour sun = {0.85F, 0.8F, 0.72F};
  bool shadows = true;
  Colour ambient_from_sky = {0.34F, 0.38F, 0.45F};
  Colour ambient_from_ground = {0.2F, 0.19F, 0.16F};

  Colour zenith = {0.14F, 0.3F, 0.7F};
  Colour horizon = {0.6F, 0.7F, 0.82F};   // Also the colour of fog.
  std::shared_ptr<const Texture> clouds;  // Tiled over a high flat layer; alpha is the cover.
  Colour cloud_tint = Colour::Ones();

  // Equirectangular, with east in the middle. It replaces the sky's gradient and clouds.
  std::shared_ptr<const Texture> panorama;
  Colour panorama_tint = Colour::Ones();
  double panorama_yaw_rad = 0;

  double visibility_m = 6000;  // Where fog leaves 5% of a thing's contrast.
  float glow = 0;              // How brightly `Material::glow` shines: 0 by day.
  std::vector<Lamp> lamps;
  float occlusion_m = 0;  // Ambient light fades in corners and under things within this distance.
};

}  // namespace whimbrel
