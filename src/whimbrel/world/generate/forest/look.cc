// Chooses a forest's season and colours, and paints the textures that are its own.

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "whimbrel/world/generate/canvas.h"
#include "whimbrel/world/generate/forest/parts.h"
#include "whimbrel/world/without_ipp.h"

namespace whimbrel::forest {
namespace {

using enum Pattern;

constexpr int kSide = Canvas::kSide;

enum class Season { kSpring, kSummer, kAutumn, kWinter };

// A material has one colour for both its textures, so these are tinted themselves. None gives a flat colour.
cv::Mat4b tinted(const std::shared_ptr<const Texture>& texture, const Colour& colour) {
  const Colour level = 255 * colour.min(0.9F).pow(1 / 2.2F);
  cv::Mat4b image(kSide, kSide, cv::Scalar(level[0], level[1], level[2], 255));
  if (!texture) return image;
  const Colour gain = level / (255 * mean_of(*texture).max(0.01F).pow(1 / 2.2F));
  cv::resize(texture->image(), image, image.size(), 0, 0, cv::INTER_AREA);
  cv::multiply(image, cv::Scalar(gain[0], gain[1], gain[2], 255), image);
  return image;
}

// Noise at the scales of leaves and of tufts.
cv::Mat1f patches(Designer& designer, int cells) {
  return Canvas(designer.fork("patches", designer.bits())).noise(cells, cells, 0.85);
}

struct Palette {
  Palette(Designer& designer, Season season) {
    static const std::array kGreens = {srgb(112, 148, 58), srgb(72, 110, 48), srgb(128, 124, 56),
                                       srgb(112, 104, 72)};
    static const std::array kLitters = {srgb(118, 98, 72), srgb(104, 86, 62), srgb(158, 106, 54),
                                        srgb(122, 96, 74)};
    green = designer.vary(kGreens.at(static_cast<size_t>(season)), 0.5);
    litter = designer.vary(kLitters.at(static_cast<size_t>(season)), 0.5);
  }

  Colour green;
  Colour litter;
};

// The trail is as often darker than the floor as lighter, and its hue is one that floors have too.
Surface design_floor(Designer& designer, const Palette& palette, bool snow, const Photos& photos) {
  const auto paint = [&](Pattern pattern, const Colour& colour) {
    const bool photo = !photos.textures.empty() && designer.chance(0.3);
    return tinted(photo ? designer.pick(photos.textures) : pick_texture(pattern, designer), colour);
  };
  cv::Mat4b floor = snow ? paint(kPlaster, srgb(226, 230, 238)) : paint(kHedge, palette.litter);
  const double bare = snow ? designer.uniform(0.8, 2.5) : designer.uniform(-1.5, 2);
  paint(kGrass, palette.green).copyTo(floor, patches(designer, 4) > bare);

  const cv::Scalar mean = cv::mean(floor);
  const float floor_level = srgb(mean[0], mean[1], mean[2]).mean();
  const float contrast = designer.between(1.25, 2.3);
  const float level = snow || designer.chance(0.45) ? floor_level / contrast : floor_level * contrast;
  const std::array<std::pair<Pattern, Colour>, 4> treads = {{{kSoil, srgb(132, 108, 82)},
                                                             {kSoil, palette.litter},
                                                             {kAsphalt, srgb(140, 134, 124)},  // Gravel.
                                                             {kHedge, palette.litter}}};
  const auto& [pattern, hue] = designer.pick(treads);
  cv::Mat4b trail = paint(pattern, designer.vary(hue * level / hue.mean(), 0.15));
  if (pattern == kHedge) {  // Trodden leaves are broken and flattened.
    cv::resize(cv::repeat(trail, 2, 2), trail, trail.size(), 0, 0, cv::INTER_AREA);
    cv::addWeighted(trail, 0.6, cv::Mat4b(trail.size(), cv::mean(trail)), 0.4, 0, trail);
  }
  floor.copyTo(trail, patches(designer, 32) > designer.uniform(0.9, 2.5));
  cv::Mat1b raggedness;
  patches(designer, 8).convertTo(raggedness, CV_8U, 55, 128);
  cv::insertChannel(raggedness, trail, 3);
  return {{.colour = Colour::Ones(),
           .albedo = std::make_shared<Texture>(floor),
           .stain = pick_texture(kStain, designer),
           .stain_scale = designer.between(0.1, 0.3),
           .overlay = std::make_shared<Texture>(trail)},
          designer.between(2.2, 4)};
}

Surface design_plain_floor(Designer& designer, const Palette& palette) {
  const auto flat = [&](Pattern pattern, const Colour& colour) {
    return tinted(designer.chance(0.4) ? pick_texture(pattern, designer) : nullptr, colour);
  };
  const Colour floor = designer.chance(0.15)
                           ? designer.any_colour()
                           : designer.vary(designer.chance(0.75) ? palette.green : palette.litter, 0.9);
  const Colour hue = designer.vary(designer.chance(0.7) ? srgb(150, 118, 80) : srgb(150, 148, 142), 0.7);
  const float gain = designer.between(1.3, 3);
  cv::Mat4b trail = flat(kSoil, hue * floor.mean() / hue.mean() * (designer.chance(0.7) ? gain : 1 / gain));
  cv::insertChannel(cv::Mat1b(kSide, kSide, 128), trail, 3);
  return {{.colour = Colour::Ones(),
           .albedo = std::make_shared<Texture>(flat(kGrass, floor)),
           .overlay = std::make_shared<Texture>(trail)},
          designer.between(2, 6)};
}

// Many sprays of leaves or twigs on one card, so that a few cards make a crown.
Surface design_bough(Designer& designer, Pattern pattern, const Colour& colour) {
  Surface surface = designer.card(pattern, colour);
  cv::Mat4b image(kSide, kSide, cv::Vec4b(150, 150, 150, 0));
  for (int i = designer.integer(11, 18); i > 0; --i) {
    const int side = designer.integer(60, 100);
    const Vec2 middle = std::sqrt(designer.uniform()) * (kSide - side - 2) / 2 * direction_of(2.4 * i);
    cv::Mat4b spray;
    cv::resize(surface.material.albedo->image(), spray, {side, side}, 0, 0, cv::INTER_NEAREST);
    const double shade = designer.uniform(0.7, 1.2);
    cv::multiply(spray, cv::Scalar(shade, shade, shade, 1), spray);
    cv::Mat1b alpha;
    cv::extractChannel(spray, alpha, 3);
    const cv::Point corner((kSide - side) / 2 + cvRound(middle.x()),
                           (kSide - side) / 2 + cvRound(middle.y()));
    spray.copyTo(image(cv::Rect(corner, spray.size())), alpha > 127);
  }
  surface.material.albedo = std::make_shared<Texture>(image);
  return surface;
}

}  // namespace

Look design_look(Designer& designer, bool plain, const Photos& photos) {
  const WithoutIpp quicker;
  const auto season = static_cast<Season>(designer.integer(0, 3));
  const bool winter = season == Season::kWinter;
  const Palette palette(designer, season);
  const auto leaf = [&] {
    static const std::array kTurned = {srgb(200, 156, 50), srgb(182, 98, 40), srgb(146, 70, 44)};
    if (winter) return designer.vary(srgb(104, 86, 68), 0.4);
    return designer.vary(
        season == Season::kAutumn && designer.chance(0.7) ? designer.pick(kTurned) : palette.green, 0.4);
  };
  const auto solid = [&](Pattern pattern, const Colour& colour) {
    return plain && designer.chance(0.7) ? designer.plain(colour) : designer.tiled(pattern, colour);
  };
  const Pattern foliage = winter ? kTwigs : kLeaves;
  const bool snow = winter && designer.chance(0.35);
  return {
      .floor = plain ? design_plain_floor(designer, palette) : design_floor(designer, palette, snow, photos),
      .bark = solid(kBark, designer.vary(srgb(96, 80, 64), 0.6)),
      .pale_bark = solid(kRock, designer.vary(srgb(200, 194, 180), 0.3)),
      .pole = solid(kBark, designer.vary(srgb(164, 136, 100), 0.5)),
      .rock = solid(kRock, designer.vary(srgb(128, 124, 116), 0.5)),
      .thicket = solid(kHedge, 0.3F * (leaf() + palette.green)),
      .boughs = {design_bough(designer, foliage, leaf()), design_bough(designer, foliage, leaf())},
      .needles = designer.card(kNeedles, designer.leaf_colour(true)),
      .leaves = designer.card(designer.chance(0.7) ? foliage : kLeaves, leaf()),
      .cover = {designer.card(kFrond,
                              designer.vary(designer.chance(0.7) ? palette.green : palette.litter, 0.4)),
                designer.card(kBlades, designer.vary(1.3F * palette.green, 0.4)),
                designer.card(foliage, leaf())},
      .trees_per_m2 = plain ? designer.log_uniform(0.002, 0.06) : designer.uniform(0.03, 0.1),
      .bushes_per_m2 = plain ? 0 : designer.log_uniform(0.008, 0.07),
      .cover_per_m2 = plain ? 0 : designer.log_uniform(0.1, snow ? 0.3 : 1.3),
      .conifer_share = std::clamp(designer.uniform(-0.4, 1.2), 0.0, 1.0),
      .pale_share = designer.chance(0.25) ? designer.uniform(0.4, 0.9) : designer.uniform(0.03, 0.2)};
}

}  // namespace whimbrel::forest
