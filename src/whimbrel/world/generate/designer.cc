#include "whimbrel/world/generate/designer.h"

#include <cmath>

namespace whimbrel {
namespace {

using enum Pattern;

float true_size_m(Pattern pattern) {
  switch (pattern) {
    case kBrick:
    case kBark:
    case kHedge:
      return 1.4F;
    case kConcrete:
    case kPlaster:
    case kAsphalt:
    case kGrass:
    case kSoil:
      return 4;
    case kWater:
    case kFacade:
      return 13;
    default:
      return 2.3F;
  }
}

}  // namespace

Mesh& Assembly::add(const Surface& surface) {
  tiles_m_.push_back(surface.tile_m);
  return meshes_.emplace_back(Mesh{.material = surface.material});
}

Object Assembly::finish(const std::string& name, Kind kind) {
  auto shape = std::make_shared<Shape>();
  for (size_t i = 0; i < meshes_.size(); ++i) {
    for (Eigen::Vector2f& uv : meshes_[i].uvs) uv /= tiles_m_[i];
    if (!meshes_[i].triangles.empty()) shape->push_back(std::move(meshes_[i]));
  }
  return {.name = name, .kind = kind, .shape = shape};
}

Colour srgb(float red, float green, float blue) {
  return {std::pow(red / 255, 2.2F), std::pow(green / 255, 2.2F), std::pow(blue / 255, 2.2F)};
}

Colour mean_of(const Texture& texture) {
  const uint32_t texel = texture.sample(0.5F, 0.5F, texture.side_log2());
  return srgb(texel & 255, (texel >> 8) & 255, (texel >> 16) & 255);
}

Designer::Designer(const Random& random, const Photos& photos)
    : Random(random),
      photos_(photos),
      plain_share_(chance(0.08) ? 0.8 : uniform(0, 0.15)),
      photo_share_(uniform(0.05, 0.55)),
      odd_colour_share_(chance(0.12) ? 0.45 : 0.05),
      season_(chance(0.55) ? Season::kSummer : static_cast<Season>(integer(1, 3))) {}

Point Designer::any_direction() {
  const float z = between(-1, 1);
  const float angle = between(0, 2 * kPi);
  return {std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z};
}

Colour Designer::vary(const Colour& colour, float spread) {
  const float gain = std::exp(between(-spread, spread));
  return colour * gain * (1 + 0.35F * spread * any_direction().array());
}

Colour Designer::any_colour() {
  const Colour colour{between(0.1, 0.9), between(0.1, 0.9), between(0.1, 0.9)};
  const float saturation = between(0.3, 1);
  return (saturation * colour + (1 - saturation) * colour.mean()).square();
}

Colour Designer::paint_colour() {
  static const std::array kPaints = {srgb(235, 235, 232), srgb(170, 172, 176), srgb(40, 40, 44),
                                     srgb(95, 98, 104),   srgb(175, 35, 32),   srgb(35, 65, 135),
                                     srgb(228, 180, 40),  srgb(45, 100, 65),   srgb(215, 215, 205)};
  return chance(0.2) ? any_colour() : vary(pick(kPaints), 0.2);
}

Colour Designer::leaf_colour(bool evergreen) {
  static const std::array kGreens = {srgb(82, 118, 48), srgb(62, 96, 46), srgb(112, 140, 58),
                                     srgb(92, 112, 72)};
  static const std::array kFading = {srgb(195, 150, 48), srgb(178, 92, 38), srgb(130, 58, 44),
                                     srgb(140, 132, 60)};
  if (evergreen) return vary(srgb(58, 90, 58), 0.5);
  if (chance(0.03)) return vary(srgb(225, 185, 195), 0.3);
  return vary(chance(season_ >= Season::kAutumn ? 0.75 : 0.05) ? pick(kFading) : pick(kGreens), 0.4);
}

Surface Designer::plain(const Colour& colour, float gloss) {
  return {.material = {.colour = colour.min(0.92F), .gloss = gloss}};
}

Surface Designer::card(Pattern pattern, const Colour& colour) {
  Material material{.colour = colour, .albedo = pick_texture(pattern, *this)};
  material.cut_out = pattern >= kLeaves && pattern <= kRailings;
  if (pattern < kBrick) material.colour = colour.min(0.85F) / mean_of(*material.albedo);
  return {material};
}

Surface Designer::tiled(Pattern pattern, const Colour& colour) {
  Surface surface = card(pattern, colour);
  surface.tile_m = true_size_m(pattern) * (pattern == kFacade ? 1 : log_uniform(0.7, 1.6));
  if (pattern != kFacade && chance(0.6)) {
    surface.material.stain = pick_texture(kStain, *this);
    surface.material.stain_scale = log_uniform(0.05, 0.25);
  }
  return surface;
}

Surface Designer::glowing(Surface surface) {
  static const std::array kBulbs = {srgb(255, 205, 130), srgb(255, 232, 190), srgb(215, 232, 255)};
  surface.material.glow = vary(pick(kBulbs), 0.5);
  return surface;
}

Surface Designer::plain_photo_or(Pattern pattern, const Colour& colour) {
  if (chance(plain_share_)) return plain(chance(0.6) || pattern == kBrick ? grey(0.1, 0.9) : colour);
  Surface surface = tiled(pattern, chance(odd_colour_share_) && pattern != kBrick ? any_colour() : colour);
  if (!photos_.textures.empty() && chance(photo_share_)) {
    surface.material.albedo = pick(photos_.textures);
    const bool recoloured = pattern != kBrick && chance(0.5);
    surface.material.colour = vary(Colour::Constant(1.15F), 0.4);
    if (recoloured) surface.material.colour = colour.min(0.6F) / mean_of(*surface.material.albedo).max(0.03F);
    surface.tile_m = log_uniform(1.5, 6);
  }
  return surface;
}

Surface Designer::wall() {
  static const std::array kColours = {srgb(232, 228, 218), srgb(222, 205, 170), srgb(170, 168, 162),
                                      srgb(205, 165, 120), srgb(190, 120, 95),  srgb(110, 112, 115),
                                      srgb(160, 178, 160), srgb(120, 90, 68),   srgb(238, 238, 240),
                                      srgb(150, 182, 222), srgb(196, 210, 228), srgb(200, 192, 178)};
  constexpr std::array kPatterns = {kBrick,  kBrick,    kBrick,    kPlaster,    kPlaster, kPlaster, kStone,
                                    kSiding, kConcrete, kConcrete, kCorrugated, kPlanks,  kPaving};
  if (!photos_.panoramas.empty() && chance(0.1 * photo_share_)) {  // A mural.
    return {{.colour = grey(0.6, 1), .albedo = pick(photos_.panoramas)}, between(4, 12)};
  }
  if (chance(0.02)) return tiled(kPoster, grey(0.5, 0.9));
  const Pattern pattern = pick(kPatterns);
  return plain_photo_or(pattern, vary(pattern == kBrick ? Colour::Ones() : pick(kColours), 0.25));
}

Surface Designer::roof() {
  static const std::array kColours = {srgb(165, 82, 56),   srgb(118, 66, 52),   srgb(74, 76, 82),
                                      srgb(112, 108, 104), srgb(168, 170, 172), srgb(78, 108, 98)};
  const Pattern pattern = chance(0.7) ? kRoofTiles : kCorrugated;
  return plain_photo_or(pattern, vary(pick(kColours), 0.35));
}

Surface Designer::floor() {
  constexpr std::array kPatterns = {kPlaster, kPlaster, kPaving, kConcrete, kPlanks, kAsphalt};
  const Pattern pattern = pick(kPatterns);
  Surface surface = plain_photo_or(pattern, vary(grey(0.08, 0.6), 0.4));
  surface.material.gloss = between(0, 0.15);
  return surface;
}

Surface Designer::wood() { return plain_photo_or(kPlanks, vary(srgb(150, 115, 80), 0.7)); }

Surface Designer::painted() {
  const Colour colour = paint_colour();
  return chance(0.5) ? plain(colour, between(0, 0.2)) : tiled(kPlaster, colour);
}

Surface Designer::ground(Pattern pattern) {
  static const std::array kSoils = {srgb(200, 182, 142), srgb(128, 104, 78), srgb(150, 144, 134),
                                    srgb(165, 118, 82)};
  Colour colour = pattern == kAsphalt ? grey(0.05, 0.22) : grey(0.18, 0.45) * Colour(1.05, 1, 0.92);
  if (pattern == kSoil) colour = pick(kSoils);
  if (pattern == kGrass) colour = season_ == Season::kSummer ? srgb(92, 124, 58) : srgb(132, 130, 76);
  if (pattern == kGrass && season_ == Season::kDry) colour = srgb(168, 150, 96);
  if (pattern == kGrass && winter() && chance(0.4)) return tiled(kPlaster, srgb(232, 236, 242));
  Surface surface = plain_photo_or(pattern, vary(colour, pattern == kGrass ? 0.45 : 0.25));
  if (surface.material.albedo) {
    surface.material.stain = pick_texture(kStain, *this);
    surface.material.stain_scale = log_uniform(0.015, 0.09);
  }
  return surface;
}

}  // namespace whimbrel
