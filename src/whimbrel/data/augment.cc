#include "whimbrel/data/augment.h"

#include <algorithm>
#include <cmath>

#include "whimbrel/core/frames.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

float draw_gain(double strength, Random& random) {
  return static_cast<float>(std::pow(1 + strength, random.uniform(-1, 1)));
}

cv::Matx33f draw_mix(const Augmentation& strength, Random& random) {
  const cv::Matx33f same = cv::Matx33f::eye();
  const cv::Matx33f grey = cv::Matx33f::all(1.F / 3);
  const cv::Matx33f quarter_turn = cv::Matx33f(0, -1, 1, 1, 0, -1, -1, 1, 0) * (1 / std::sqrt(3.F));
  const double hue = radians(random.uniform(-1, 1) * strength.hue_deg);
  const float saturation = draw_gain(strength.saturation, random);
  cv::Vec3f balance;
  for (float& gain : balance.val) gain = draw_gain(strength.colour, random);
  const cv::Matx33f chroma = (same - grey) * std::cos(hue) + quarter_turn * std::sin(hue);
  return cv::Matx33f::diag(balance) * (grey + chroma * saturation);
}

}  // namespace

Augmentation Augmentation::parse(const Config& config) {
  config.allow_keys({"chance", "brightness", "contrast", "gamma", "colour", "saturation", "hue_deg",
                     "grey_chance", "blur_px", "sharpen", "noise", "vignette", "flip", "zoom", "aspect",
                     "shift", "rotate_deg", "flip_vertical"});
  Augmentation strength;
  config.read("chance", strength.chance, 0, 1);
  config.read("brightness", strength.brightness, 0, 10);
  config.read("contrast", strength.contrast, 0, 10);
  config.read("gamma", strength.gamma, 0, 10);
  config.read("colour", strength.colour, 0, 10);
  config.read("saturation", strength.saturation, 0, 10);
  config.read("hue_deg", strength.hue_deg, 0, 180);
  config.read("grey_chance", strength.grey_chance, 0, 1);
  config.read("blur_px", strength.blur_px, 0, 20);
  config.read("sharpen", strength.sharpen, 0, 5);
  config.read("noise", strength.noise, 0, 1);
  config.read("vignette", strength.vignette, 0, 0.95);
  config.read("flip", strength.flip);
  config.read("zoom", strength.zoom, 0, 3);
  config.read("aspect", strength.aspect, 0, 3);
  config.read("shift", strength.shift, 0, 0.5);
  config.read("rotate_deg", strength.rotate_deg, 0, 180);
  config.read("flip_vertical", strength.flip_vertical);
  return strength;
}

ColourChange Augmentation::draw_colours(Random& random) const {
  ColourChange change;
  if (!random.chance(chance)) return change;
  if (colour + saturation + hue_deg > 0) change.mix = draw_mix(*this, random);
  if (blur_px > 0 && random.chance(0.5)) {
    change.blur_px = static_cast<float>(random.uniform(0.3, 1) * blur_px);
  } else if (sharpen > 0 && random.chance(0.4)) {
    change.sharpen = static_cast<float>(random.uniform(0, sharpen));
  }
  change.gamma = draw_gain(gamma, random);
  change.contrast = draw_gain(contrast, random);
  change.brightness = draw_gain(brightness, random);
  change.vignette_decay =
      static_cast<float>(2 * std::log(1 - vignette * std::max(0.0, random.uniform(-1, 1))));
  change.noise_levels = static_cast<float>(255 * noise * std::pow(random.uniform(), 2));
  change.noise_seed = random.bits();
  change.grey = random.chance(grey_chance);
  return change;
}

std::optional<cv::Matx23d> Augmentation::draw_warp(cv::Size size, bool keeps_sides, Random& random) const {
  if ((zoom + aspect + shift + rotate_deg == 0 && !flip_vertical) || !random.chance(chance))
    return std::nullopt;
  const double scale = draw_gain(zoom, random);
  const double widening = std::sqrt(draw_gain(aspect, random));
  const double angle = random.uniform(-1, 1) * rotate_deg * kPi / 180;
  const double up = flip_vertical && random.chance(0.5) ? -1 : 1;
  const cv::Matx22d map = cv::Matx22d(std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle)) *
                          cv::Matx22d(scale * widening, 0, 0, up * scale / widening);
  const cv::Vec2d centre((size.width - 1) / 2.0, (size.height - 1) / 2.0);
  cv::Vec2d offset = centre - map * centre;
  offset[1] += random.uniform(-1, 1) * shift * size.height;
  if (!keeps_sides) offset[0] += random.uniform(-1, 1) * shift * size.width;
  return cv::Matx23d(map(0, 0), map(0, 1), offset[0], map(1, 0), map(1, 1), offset[1]);
}

std::vector<std::optional<int>> mirrored_classes(const std::vector<std::string>& classes) {
  std::vector<std::optional<int>> twins;
  for (const std::string& original : classes) {
    std::string name = lower_case(original);
    if (const size_t left = name.find("left"); left != std::string::npos) {
      name.replace(left, 4, "right");
    } else if (const size_t right = name.find("right"); right != std::string::npos) {
      name.replace(right, 5, "left");
    }
    const auto twin = std::ranges::find(classes, name, lower_case);
    twins.push_back(twin == classes.end() ? std::nullopt : std::optional<int>(twin - classes.begin()));
  }
  return twins;
}

bool has_sides(const std::vector<std::string>& classes) {
  int label = 0;
  return std::ranges::any_of(mirrored_classes(classes), [&](std::optional<int> twin) {
    const int own = label++;
    return twin.value_or(own) != own;
  });
}

}  // namespace whimbrel
