#pragma once

#include <deque>

#include "whimbrel/world/generate.h"
#include "whimbrel/world/generate/patterns.h"
#include "whimbrel/world/shapes.h"

namespace whimbrel {

struct Surface {
  Material material;
  float tile_m = 1;  // The size of its texture. A card's surface has 1, since cards are not mapped in metres.
};

// A thing under construction, standing on z = 0 around the origin: one mesh for each of its surfaces.
class Assembly {
 public:
  Mesh& add(const Surface& surface);  // The reference stays valid.
  Object finish(const std::string& name, Kind kind);

 private:
  std::deque<Mesh> meshes_;
  std::vector<float> tiles_m_;
};

// From sRGB levels, 0 to 255.
Colour srgb(float red, float green, float blue);

// The texture's mean colour.
Colour mean_of(const Texture& texture);

// Makes every choice of one world. Its tastes are drawn once, so that worlds differ as much as things do.
class Designer : public Random {
 public:
  Designer(const Random& random, const Photos& photos);

  float between(float low, float high) { return static_cast<float>(uniform(low, high)); }
  Point any_direction();

  Colour vary(const Colour& colour, float spread);
  Colour grey(float low, float high) { return Colour::Constant(between(low, high)); }
  Colour any_colour();
  Colour paint_colour();  // Of vehicles, clothes and furniture.
  Colour leaf_colour(bool evergreen);

  Surface plain(const Colour& colour, float gloss = 0);
  Surface card(Pattern pattern, const Colour& colour = Colour::Ones());
  Surface tiled(Pattern pattern, const Colour& colour);
  Surface glowing(Surface surface);

  // Each may be plain, or one of the user's photos.
  Surface wall();
  Surface roof();
  Surface floor();
  Surface wood();
  Surface painted();
  Surface ground(Pattern pattern);

  const Photos& photos() const { return photos_; }
  bool winter() const { return season_ == Season::kWinter; }

 private:
  enum class Season { kSummer, kDry, kAutumn, kWinter };

  Surface plain_photo_or(Pattern pattern, const Colour& colour);

  const Photos& photos_;
  double plain_share_;
  double photo_share_;
  double odd_colour_share_;
  Season season_;
};

}  // namespace whimbrel
