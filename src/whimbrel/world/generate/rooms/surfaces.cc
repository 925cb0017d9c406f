// Indoor pictures, and the surfaces that show them.

#include <opencv2/imgproc.hpp>

#include "whimbrel/world/generate/canvas.h"
#include "whimbrel/world/generate/rooms/interior.h"

namespace whimbrel {
namespace {

using enum Pattern;
constexpr int kSide = Canvas::kSide;

void paint_grain(Canvas& canvas) {
  cv::Mat1f rings = canvas.noise(2, 8, 0.45) * canvas.random.uniform(2, 7);
  for (float& value : rings) value = std::sin(value * 3);
  canvas.shade(rings, canvas.random.uniform(0.03, 0.12));
  canvas.mottle(2, 128, 0.8, 0.16);
  canvas.mottle(2, 4, 0.6, 0.1);
  if (canvas.random.chance(0.5)) canvas.image = canvas.image.t();
}

// One motif, repeated: wallpaper, upholstery, patterned tiles.
void paint_ornament(Canvas& canvas) {
  Random& random = canvas.random;
  const int repeats = 1 << random.integer(1, 3);
  const int side = kSide / repeats;
  const cv::Scalar ground =
      random.chance(0.6) ? canvas.vary(canvas.grey(150, 235), 0.3) : canvas.any_colour();
  const double contrast = random.uniform(0.2, 1);
  cv::Mat4b motif(side, side, ground);
  for (int i = random.integer(1, 6); i > 0; --i) {
    const cv::Scalar colour = ground * (1 - contrast) + canvas.any_colour() * contrast;
    const cv::Point at = canvas.any_point() / repeats;
    const int size = random.integer(1, side / 4);
    const int form = random.integer(0, 3);
    if (form == 0) cv::line(motif, {at.x, 0}, {at.x, side}, colour, size);
    if (form == 1) cv::line(motif, at, canvas.any_point() / repeats, colour, size / 3 + 1, cv::LINE_AA);
    if (form >= 2)
      cv::ellipse(motif, at, {size, size / form + 1}, random.uniform(0, 180), 0, 360, colour, -1);
  }
  if (random.chance(0.5)) cv::addWeighted(motif, 0.5, cv::Mat(motif.t()), 0.5, 0, motif);
  cv::repeat(motif, repeats, repeats, canvas.image);
  canvas.mottle(64, 64, 0.9, 0.1);
}

// Borders around fibre, an ornament or a word.
void paint_rug(Canvas& canvas) {
  Random& random = canvas.random;
  if (random.chance(0.45)) {
    paint_ornament(canvas);
  } else {
    canvas.image =
        random.chance(0.5) ? canvas.vary({160, 120, 75, 255}, 0.3) : canvas.vary(canvas.grey(30, 150), 0.4);
  }
  if (random.chance(0.3)) {
    std::string word(6, ' ');
    for (char& letter : word) letter = static_cast<char>(random.integer('A', 'Z'));
    cv::putText(canvas.image, word, {30, 145}, random.integer(0, 7), 1.6, canvas.grey(10, 70), 4);
  }
  for (int i = random.integer(0, 3), inset = 0; i > 0; --i, inset += random.integer(8, 20)) {
    cv::rectangle(canvas.image, {inset, inset, kSide - 2 * inset, kSide - 2 * inset},
                  random.chance(0.5) ? canvas.grey(15, 70) : canvas.any_colour(), random.integer(3, 30));
  }
  canvas.mottle(128, 128, 1, 0.25);
  canvas.mottle(4, 4, 0.8, 0.1);
}

// Doors and drawers with handles.
void paint_cupboard(Canvas& canvas) {
  Random& random = canvas.random;
  if (random.chance(0.5)) paint_grain(canvas);
  const cv::Size panel{kSide / random.integer(1, 3), kSide / random.integer(1, 4)};
  const cv::Scalar handle = random.chance(0.6) ? canvas.grey(10, 60) : canvas.grey(210, 250);
  const bool framed = random.chance(0.5);
  for (int y = 0; y + panel.height <= kSide; y += panel.height) {
    for (int x = 0; x + panel.width <= kSide; x += panel.width) {
      cv::rectangle(canvas.image, {{x, y}, panel}, canvas.grey(50, 80), 2);
      if (framed)
        cv::rectangle(canvas.image, {{x + 14, y + 14}, panel - cv::Size(28, 28)}, canvas.grey(110, 135), 2);
      const cv::Rect grip = panel.height > panel.width
                                ? cv::Rect(panel.width - 14, panel.height / 2 - 12, 5, 24)
                                : cv::Rect(panel.width / 2 - 16, panel.height / 3, 32, 5);
      cv::rectangle(canvas.image, grip + cv::Point(x, y), handle, -1);
    }
  }
}

void paint_books(Canvas& canvas) {
  canvas.image = canvas.grey(10, 45);
  for (int x = 0; x < kSide;) {
    const cv::Rect spine{x, canvas.random.integer(0, 90), canvas.random.integer(5, 18), kSide};
    cv::rectangle(canvas.image, spine, canvas.any_colour(), -1);
    cv::rectangle(canvas.image, {x + 2, spine.y + 30, spine.width - 4, canvas.random.integer(5, 70)},
                  canvas.any_colour(), -1);
    x += spine.width + 1;
  }
}

}  // namespace

void paint_indoor(Canvas& canvas, Pattern pattern) {
  if (pattern == kGrain) paint_grain(canvas);
  if (pattern == kOrnament) paint_ornament(canvas);
  if (pattern == kRug) paint_rug(canvas);
  if (pattern == kCupboard) paint_cupboard(canvas);
  if (pattern == kBooks) paint_books(canvas);
  if (pattern == kFibre) {
    canvas.mottle(128, 128, 1, 0.22);
    canvas.mottle(8, 8, 0.8, 0.07);
  }
}

Surface tinted(Designer& designer, Pattern pattern, const Colour& colour, float tile_m) {
  const auto texture = pick_texture(pattern, designer);
  return {{.colour = colour.min(0.85F) / mean_of(*texture), .albedo = texture}, tile_m};
}

Colour timber_colour(Designer& designer) {
  static const std::array kTimbers = {srgb(190, 150, 105), srgb(150, 105, 66), srgb(98, 64, 42),
                                      srgb(210, 180, 135), srgb(160, 92, 52),  srgb(135, 122, 108)};
  return designer.vary(designer.pick(kTimbers), 0.3);
}

Surface timber(Designer& designer) {
  Surface surface = tinted(designer, kGrain, timber_colour(designer), designer.between(0.5, 1.4));
  surface.material.gloss = designer.between(0, 0.15);
  return surface;
}

Surface fabric(Designer& designer) {
  if (designer.chance(0.3))
    return {designer.card(kOrnament, designer.grey(0.5, 1)).material, designer.between(0.3, 1)};
  const Colour beige = designer.vary(srgb(175, 155, 128), 0.7);
  return tinted(designer, kFibre, designer.chance(0.3) ? beige : 0.7F * designer.paint_colour(),
                designer.between(0.4, 1.2));
}

Surface indoor_floor(Designer& designer, Setting setting) {
  const double draw = designer.uniform();
  if (setting == Setting::kWarehouse || draw < 0.3) return designer.floor();
  if (draw < 0.45) return fabric(designer);
  const Colour stone =
      designer.vary(designer.chance(0.6) ? designer.grey(0.15, 0.7) : srgb(190, 160, 130), 0.4);
  Surface surface = draw < (setting == Setting::kHome ? 0.8 : 0.6)
                        ? tinted(designer, kPlanks, timber_colour(designer), designer.between(1, 2.2))
                        : tinted(designer, kPaving, stone, designer.between(1.5, 3.5));
  surface.material.stain = pick_texture(designer.chance(0.5) ? kStain : kGrain, designer);
  surface.material.stain_scale = designer.between(0.3, 1);
  surface.material.colour *= 0.85F;
  surface.material.gloss = designer.between(0, 0.25);
  return surface;
}

Surface indoor_wall(Designer& designer, Setting setting) {
  const double draw = designer.uniform();
  if (setting >= Setting::kWarehouse || draw < 0.25) return designer.wall();
  if (draw < 0.33) return timber(designer);
  if (draw < 0.45 && setting == Setting::kHome)
    return {designer.card(kOrnament, designer.grey(0.7, 0.9)).material};
  const Colour paint =
      designer.vary(designer.chance(0.6) ? srgb(226, 222, 212) : 0.3F + 0.6F * designer.any_colour(), 0.2);
  return designer.chance(0.5) ? designer.plain(paint) : designer.tiled(kPlaster, paint);
}

Surface indoor_ceiling(Designer& designer, Setting setting) {
  if (setting == Setting::kWarehouse) return designer.tiled(kCorrugated, designer.grey(0.15, 0.6));
  if (setting == Setting::kOffice) return tinted(designer, kPaving, designer.grey(0.6, 0.85), 4);
  return designer.chance(0.15) ? designer.wood() : designer.plain(designer.grey(0.7, 0.9));
}

}  // namespace whimbrel
