// Chooses what the stairs are made of, and paints their steps with joints, strips, dirt and wear.

#include <algorithm>

#include "whimbrel/world/generate/canvas.h"
#include "whimbrel/world/generate/stairs/works.h"

namespace whimbrel::stairway {
namespace {

constexpr int kSide = Canvas::kSide;
constexpr int kRows = kSide / StepPicture::kSteps;

Surface draw_tread(Designer& designer, bool indoors) {
  static const std::array kStones = {srgb(205, 198, 182), srgb(165, 162, 156), srgb(120, 118, 116),
                                     srgb(222, 214, 200), srgb(72, 72, 75),    srgb(178, 150, 125)};
  static const std::array kWoods = {srgb(190, 145, 95), srgb(140, 92, 55), srgb(78, 50, 34),
                                    srgb(215, 185, 140)};
  const double draw = designer.uniform(indoors ? 0 : 0.22, 1);
  if (draw < 0.1) return designer.plain(designer.any_colour() * designer.between(0.2, 0.8));
  if (draw < 0.3) return designer.plain(designer.vary(designer.pick(kWoods), 0.35), designer.between(0, 0.2));
  if (draw < 0.35) return designer.plain(designer.grey(0.012, 0.04), designer.between(0, 0.1));
  if (draw < 0.42) return designer.plain(designer.paint_colour(), designer.between(0, 0.25));
  if (draw < 0.6) return indoor_floor(designer, indoors ? Setting::kOffice : Setting::kWarehouse);
  if (draw < 0.66) return designer.wall();
  return designer.tiled(designer.chance(0.6) ? Pattern::kPlaster : Pattern::kAsphalt,
                        designer.vary(designer.pick(kStones), 0.3));
}

Guard draw_guard(Designer& designer, bool indoors) {
  using enum Guard;
  constexpr std::array kIndoors = {kWall, kWall,  kWall,  kBalusters, kBalusters, kBalusters,
                                   kBars, kGlass, kGlass, kParapet,   kHandrail,  kNone};
  constexpr std::array kOutdoors = {kWall, kParapet, kParapet,  kBalusters, kBalusters, kBars,
                                    kBars, kGlass,   kHandrail, kHandrail,  kNone,      kNone};
  return designer.pick(indoors ? kIndoors : kOutdoors);
}

// Of unit deviation.
float blotch(int x, int y) {
  static const cv::Mat1f kField = Canvas(Random(0, "wear")).noise(8, 8, 0.75);
  return kField(y & (kSide - 1), x & (kSide - 1));
}

// From -0.5 to 0.5.
float speck(int x, int y) { return static_cast<float>(Random::mix(x * 65537ULL + y) >> 56) / 255 - 0.5F; }

// Every effect is absent from some stairs and strong on others.
class Painter {
 public:
  Painter(Designer& designer, const Style& style, const Measures& measures)
      : designer_(designer), style_(style), measures_(measures) {}

  // In sRGB, from 0 to 1.
  Colour at(int x, int y) const {
    const int step = y / kRows;
    const float down = (y % kRows + 0.5F) / kRows;
    const float across = (x + 0.5F) / kSide;
    const bool riser = down > StepPicture::kRiser;
    // From the nosing, as a share of the tread or the riser.
    const float back = std::max(
        {0.0F, 1 - down / StepPicture::kNosing, (down - StepPicture::kRiser) / (1 - StepPicture::kRiser)});
    const float x_m = across * measures_.width_m;
    const float aside = std::abs(2 * across - 1);
    const float patch = blotch(x + shift_, y + shift_ / 7);

    Colour colour = base(riser, x_m, 2.0F * y / kSide);
    const float block = x_m / block_m_ + stagger_ * step;
    float gain = 1 + blocks_ * speck(static_cast<int>(block) + shift_, 2 * step + (riser ? 1 : 0)) +
                 speckle_ * speck(x + shift_, y) + grain_ * blotch(x / 3 + shift_, 7 * y) + mottle_ * patch;
    if ((block - std::floor(block)) * block_m_ < measures_.width_m / kSide) gain *= 1 + joints_;
    if (!riser && back > 0 && ((x / 2 + y / 2) % 2 == 0)) gain *= 1 - tread_plate_;
    if (!riser && back > 0.08F && back < 0.35F && y % 3 == 0) gain *= 1 - grooves_;
    if (back < (riser ? strip_drop_ : strip_depth_) && aside < strip_span_) colour = strip_;
    if (aside < runner_span_) {
      colour = runner_ * (1 + figure_ * blotch(5 * x, 5 * y)) * (aside > 0.85F * runner_span_ ? border_ : 1);
      gain = 1 + 0.12F * speck(x, y);
    }
    const float corner = back * back * back;
    gain *= 1 - (style_.open_risers ? 0.3F : 1) * corner * (shade_ + dirt_ * std::max(0.0F, 1 + patch));
    gain *= 1 - dirt_ * std::pow(aside, 8.0F) * (1 + 0.5F * patch);
    if (riser)
      gain *= riser_gain_ * (1 - overhang_ * std::max(0.0F, 1 - 3 * back)) *
              (1 + streaks_ * blotch(3 * x + 50 * step, y / 5));
    if (!riser) colour += wear_ * (1 - aside * aside) * (1 - back) * (1 + 0.4F * patch);
    if (back < 0.04F) colour += edge_ * (1 + chips_ * blotch(2 * x + shift_, 31 * step));
    return colour * gain;
  }

 private:
  float maybe(double chance, float low, float high) {
    return designer_.chance(chance) ? designer_.between(low, high) : 0;
  }

  Colour base(bool riser, float x_m, float y_m) const {
    const Surface& surface = riser ? style_.riser : style_.tread;
    const Colour& tint = riser ? riser_tint_ : tread_tint_;
    if (!surface.material.albedo) return tint;
    const uint32_t texel = surface.material.albedo->sample(x_m / surface.tile_m, y_m / surface.tile_m, 0);
    return tint * Colour(texel & 255, (texel >> 8) & 255, (texel >> 16) & 255) / 255;
  }

  Designer& designer_;
  const Style& style_;
  const Measures& measures_;
  Colour tread_tint_ = style_.tread.material.colour.pow(1 / 2.2F);
  Colour riser_tint_ = style_.riser.material.colour.pow(1 / 2.2F);
  int shift_ = designer_.integer(0, 9999);
  float block_m_ = designer_.chance(0.4) ? designer_.log_uniform(0.12, 1.2) : 99;
  float stagger_ = maybe(0.6, 0.3, 0.6);
  float blocks_ = maybe(0.8, 0.02, 0.22);
  float joints_ = designer_.between(-0.5, 0.3);
  float speckle_ = maybe(0.6, 0.03, 0.3);
  float grain_ = maybe(style_.tread.material.albedo ? 0.2 : 0.7, 0.02, 0.1);
  float mottle_ = maybe(0.7, 0.01, 0.07);
  float tread_plate_ = maybe(style_.open_risers ? 0.4 : 0.04, 0.15, 0.6);
  float grooves_ = maybe(0.15, 0.2, 0.6);
  float strip_depth_ = maybe(0.35, 0.08, 0.28);
  float strip_drop_ = strip_depth_ * designer_.between(0, 0.7);
  float strip_span_ = designer_.between(0.85, 1.3);
  Colour strip_ = designer_.chance(0.2) ? Colour(0.85, 0.72, 0.15) : designer_.grey(0.08, 0.9);
  float runner_span_ = maybe(style_.open_risers ? 0 : 0.12, 0.5, 0.85);
  Colour runner_ = designer_.any_colour().sqrt() * designer_.between(0.4, 1);
  float figure_ = maybe(0.5, 0.05, 0.25);
  float border_ = designer_.between(0.6, 1.3);
  float shade_ = maybe(0.85, 0.05, 0.35);
  float dirt_ = maybe(0.55, 0.03, 0.25);
  float riser_gain_ = designer_.between(0.7, 1.05);
  float overhang_ = style_.nosing_m > 0 ? designer_.between(0.1, 0.6) : 0;
  float streaks_ = maybe(0.35, 0.02, 0.14);
  float wear_ = maybe(0.5, -0.06, 0.16);
  float edge_ = maybe(0.75, -0.05, 0.18);
  float chips_ = maybe(0.5, 0.2, 1.2);
};

}  // namespace

Style::Style(Designer& designer, const Plan& plan)
    : setting(plan.indoors ? static_cast<Setting>(designer.integer(0, 4) / 2) : Setting::kYard),
      wall(indoor_wall(designer, setting)),
      floor(plan.indoors ? indoor_floor(designer, setting) : designer.floor()),
      ceiling(indoor_ceiling(designer, setting)),
      tread(draw_tread(designer, plan.indoors)),
      riser(tread) {
  for (Surface* surface : {&wall, &floor, &ceiling}) {
    if (designer.chance(0.04)) *surface = designer.plain(designer.grey(0.015, 0.03));
  }
  if (designer.chance(0.25))
    riser =
        designer.chance(0.6) ? designer.plain(designer.grey(0.5, 0.9)) : draw_tread(designer, plan.indoors);
  if (tread.material.albedo && designer.chance(0.5)) floor = tread;
  open_risers = designer.chance(0.27);
  body = static_cast<Body>(open_risers ? designer.integer(4, 6) / 2
                                       : designer.integer(plan.stacked ? 2 : 0, 4) / 2);
  nosing_m = open_risers || designer.chance(0.55) ? designer.between(0.012, 0.04) : 0;
  tread_m = designer.between(0.025, open_risers ? 0.07 : 0.05);
  const auto metal = [&] {
    return designer.plain(designer.chance(0.4) ? designer.grey(0.01, 0.04) : designer.paint_colour(),
                          designer.between(0, 0.3));
  };
  rail = designer.chance(0.8) ? metal() : designer.wood();
  handrail = designer.chance(0.6) ? rail : designer.wood();
  structure =
      body > Body::kSlab ? (designer.chance(0.5) ? rail : tread) : (designer.chance(0.6) ? wall : tread);
  sides[0] = draw_guard(designer, plan.indoors);
  sides[1] = designer.chance(0.55) ? sides[0] : draw_guard(designer, plan.indoors);
  upstairs = std::max({sides[0], sides[1], plan.indoors ? Guard::kHandrail : Guard::kNone});
  if (upstairs == Guard::kWall && (plan.terrace || designer.chance(0.4)))
    upstairs = static_cast<Guard>(designer.integer(2, 5));
  wall_handrails = designer.chance(0.7);
  frosted = designer.chance(0.25);
  rail_height_m = designer.between(0.85, 1.1);
  baluster_gap_m = designer.between(0.1, 0.2);
  baluster_m = designer.log_uniform(0.007, 0.025);
  bars = designer.integer(1, 5);
}

Surface paint_steps(Designer& designer, const Style& style, const Measures& measures) {
  const Painter painter(designer, style, measures);
  cv::Mat3b picture(kSide, kSide);
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const Colour colour = 255 * painter.at(x, y);
      picture(y, x) = cv::Vec3f(colour[0], colour[1], colour[2]);
    }
  }
  return {{.colour = Colour::Ones(),
           .albedo = std::make_shared<Texture>(picture),
           .gloss = style.tread.material.gloss}};
}

}  // namespace whimbrel::stairway
