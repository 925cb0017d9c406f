#include "whimbrel/data/augment.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <span>

#include "whimbrel/core/config_value.h"

namespace whimbrel {
namespace {

float draw_gain(double strength, Random& random) {
  return static_cast<float>(std::pow(1 + strength, random.uniform(-1, 1)));
}

// White balance, saturation and hue are one matrix.
void mix_channels(const Augmentation& strength, cv::Mat& rgb, Random& random) {
  const cv::Matx33f same = cv::Matx33f::eye();
  const cv::Matx33f grey = cv::Matx33f::all(1.F / 3);
  const cv::Matx33f quarter_turn = cv::Matx33f(0, -1, 1, 1, 0, -1, -1, 1, 0) * (1 / std::sqrt(3.F));
  const double hue = random.uniform(-1, 1) * strength.hue_deg * kPi / 180;
  const float saturation = draw_gain(strength.saturation, random);
  cv::Vec3f balance;
  for (float& gain : balance.val) gain = draw_gain(strength.colour, random);
  const cv::Matx33f chroma = (same - grey) * std::cos(hue) + quarter_turn * std::sin(hue);
  cv::transform(rgb, rgb, cv::Matx33f::diag(balance) * (grey + chroma * saturation));
}

void change_focus(const Augmentation& strength, cv::Mat& rgb, Random& random) {
  if (strength.blur_px > 0 && random.chance(0.5)) {
    const double deviation = random.uniform(0.3, 1) * strength.blur_px;
    const int width = 2 * static_cast<int>(std::ceil(1.7 * deviation)) + 1;
    cv::GaussianBlur(rgb, rgb, {width, width}, deviation);
  } else if (strength.sharpen > 0 && random.chance(0.4)) {
    const double amount = random.uniform(0, strength.sharpen);
    cv::Mat soft;
    cv::GaussianBlur(rgb, soft, {3, 3}, 0);
    cv::addWeighted(rgb, 1 + amount, soft, -amount, 0, rgb);
  }
}

void change_tones(const Augmentation& strength, cv::Mat& rgb, Random& random) {
  const float gamma = draw_gain(strength.gamma, random);
  const float contrast = draw_gain(strength.contrast, random);
  const float brightness = draw_gain(strength.brightness, random);
  // Contrast turns about the image's own mean, or it would push all of a night scene into black.
  const std::span<uint8_t> values(rgb.data, 3 * rgb.total());
  const int64_t sum = std::accumulate(values.begin(), values.end(), int64_t{0});
  const float mean = std::pow(static_cast<float>(sum) / static_cast<float>(255 * values.size()), gamma);
  std::array<uint8_t, 256> curve{};
  for (int level = 0; level < 256; ++level) {
    const float tone = mean + contrast * (std::pow(level / 255.F, gamma) - mean);
    curve[level] = cv::saturate_cast<uint8_t>(255 * brightness * tone);
  }
  for (uint8_t& value : values) value = curve[value];
}

// Drawing noise afresh would cost more than all the rest, so each row takes a stretch of this table.
constexpr int kNoiseStarts = 1 << 13;
constexpr int kLongestRow = 3 * 4096;

const std::vector<float>& noise_table() {
  static const std::vector<float> table = [] {
    Random random(0, "noise table");
    std::vector<float> values(kNoiseStarts + kLongestRow);
    for (float& value : values) value = static_cast<float>(random.normal());
    return values;
  }();
  return table;
}

void add_vignette_and_noise(const Augmentation& strength, cv::Mat& rgb, Random& random) {
  const int length = 3 * rgb.cols;
  CV_Assert(length <= kLongestRow);
  // A Gaussian is the product of one along the rows and one along the columns.
  const double decay = 2 * std::log(1 - strength.vignette * std::max(0.0, random.uniform(-1, 1)));
  const auto falloff = [decay](int pixel, int pixels) {
    return static_cast<float>(std::exp(decay * std::pow((pixel + 0.5) / pixels - 0.5, 2)));
  };
  const auto deviation = static_cast<float>(255 * strength.noise * std::pow(random.uniform(), 2));
  std::vector<float> column_gains(length);
  for (int x = 0; x < rgb.cols; ++x) std::fill_n(&column_gains[3 * x], 3, falloff(x, rgb.cols));
  for (int y = 0; y < rgb.rows; ++y) {
    uint8_t* __restrict row = rgb.ptr(y);
    const float* noise = &noise_table()[random.integer(0, kNoiseStarts - 1)];
    const float row_gain = falloff(y, rgb.rows);
    for (int i = 0; i < length; ++i) {
      // Adding a half and truncating vectorises, where lround would not.
      const float level = row[i] * row_gain * column_gains[i] + deviation * noise[i] + 0.5F;
      row[i] = std::clamp<int16_t>(static_cast<int16_t>(level), 0, 255);
    }
  }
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

void Augmentation::change_colours(cv::Mat& rgb, Random& random) const {
  if (!random.chance(chance)) return;
  if (colour + saturation + hue_deg > 0) mix_channels(*this, rgb, random);
  change_focus(*this, rgb, random);
  if (gamma + contrast + brightness > 0) change_tones(*this, rgb, random);
  if (vignette + noise > 0) add_vignette_and_noise(*this, rgb, random);
  if (random.chance(grey_chance)) {
    cv::Mat grey;
    cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
    cv::cvtColor(grey, rgb, cv::COLOR_GRAY2RGB);
  }
}

void Augmentation::warp(const cv::Mat& rgb, cv::Mat& out, bool keeps_sides, Random& random) const {
  if ((zoom + aspect + shift + rotate_deg == 0 && !flip_vertical) || !random.chance(chance))
    return rgb.copyTo(out);
  const double scale = draw_gain(zoom, random);
  const double widening = std::sqrt(draw_gain(aspect, random));
  const double angle = random.uniform(-1, 1) * rotate_deg * kPi / 180;
  const double up = flip_vertical && random.chance(0.5) ? -1 : 1;
  const cv::Matx22d map = cv::Matx22d(std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle)) *
                          cv::Matx22d(scale * widening, 0, 0, up * scale / widening);
  const cv::Vec2d centre((rgb.cols - 1) / 2.0, (rgb.rows - 1) / 2.0);
  cv::Vec2d offset = centre - map * centre;
  offset[1] += random.uniform(-1, 1) * shift * rgb.rows;
  if (!keeps_sides) offset[0] += random.uniform(-1, 1) * shift * rgb.cols;
  cv::warpAffine(rgb, out, cv::Matx23d(map(0, 0), map(0, 1), offset[0], map(1, 0), map(1, 1), offset[1]),
                 rgb.size(), cv::INTER_LINEAR, cv::BORDER_REFLECT);
}

LabelledImage mirrored(const LabelledImage& image) {
  LabelledImage flipped;
  cv::flip(image.rgb, flipped.rgb, 1);
  if (!image.depth_m.empty()) cv::flip(image.depth_m, flipped.depth_m, 1);
  return flipped;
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
