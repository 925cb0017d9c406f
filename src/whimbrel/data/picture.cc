#include "whimbrel/data/picture.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/image.h"

namespace whimbrel {
namespace {

constexpr int kNoiseStarts = 1 << 13;
constexpr int kLongestRow = 3 * 4096;

int blur_width(float blur_px) { return 2 * static_cast<int>(std::ceil(1.7 * blur_px)) + 1; }

void change_focus(const ColourChange& change, cv::Mat& rgb) {
  if (change.blur_px > 0) {
    const int width = blur_width(change.blur_px);
    cv::GaussianBlur(rgb, rgb, {width, width}, change.blur_px);
  } else if (change.sharpen > 0) {
    cv::Mat soft;
    cv::GaussianBlur(rgb, soft, {3, 3}, 0);
    cv::addWeighted(rgb, 1 + change.sharpen, soft, -change.sharpen, 0, rgb);
  }
}

void change_tones(const ColourChange& change, cv::Mat& rgb) {
  const std::span<uint8_t> values(rgb.data, 3 * rgb.total());
  const int64_t sum = std::accumulate(values.begin(), values.end(), int64_t{0});
  const float mean =
      std::pow(static_cast<float>(sum) / static_cast<float>(255 * values.size()), change.gamma);
  std::array<uint8_t, 256> curve{};
  for (int level = 0; level < 256; ++level) {
    const float tone = mean + change.contrast * (std::pow(level / 255.F, change.gamma) - mean);
    curve[level] = cv::saturate_cast<uint8_t>(255 * change.brightness * tone);
  }
  for (uint8_t& value : values) value = curve[value];
}

void add_vignette_and_noise(const ColourChange& change, cv::Mat& rgb) {
  const int length = 3 * rgb.cols;
  CV_Assert(length <= kLongestRow);
  // A Gaussian is the product of one along the rows and one along the columns.
  const auto falloff = [&](int pixel, int pixels) {
    return static_cast<float>(std::exp(change.vignette_decay * std::pow((pixel + 0.5) / pixels - 0.5, 2)));
  };
  const float deviation = change.noise_levels;
  std::vector<float> column_gains(length);
  for (int x = 0; x < rgb.cols; ++x) std::fill_n(&column_gains[3 * x], 3, falloff(x, rgb.cols));
  for (int y = 0; y < rgb.rows; ++y) {
    uint8_t* __restrict row = rgb.ptr(y);
    const float* noise = &ColourChange::noise_table()[change.noise_start(y)];
    const float row_gain = falloff(y, rgb.rows);
    for (int i = 0; i < length; ++i) {
      // Adding a half and truncating vectorises, where lround would not.
      const float level = row[i] * row_gain * column_gains[i] + deviation * noise[i] + 0.5F;
      row[i] = std::clamp<int16_t>(static_cast<int16_t>(level), 0, 255);
    }
  }
}

// `out` has the size of `patch.to`, and is continuous.
void paint_patch(const Patch& patch, cv::Mat& out) {
  cv::Mat shown = patch.rgb(patch.from);
  if (patch.shrinks_much()) {
    shown = resize_area(shown, out.size());
  } else if (shown.size() != out.size()) {
    cv::resize(std::exchange(shown, {}), shown, out.size());
  }
  cv::Mat straight = patch.warp ? cv::Mat() : out;
  patch.flip ? cv::flip(shown, straight, 1) : shown.copyTo(straight);
  if (patch.warp)
    cv::warpAffine(straight, out, *patch.warp, out.size(), cv::INTER_LINEAR, cv::BORDER_REFLECT);
  patch.colours.apply(out);
}

}  // namespace

void ColourChange::apply(cv::Mat& rgb) const {
  if (mix) cv::transform(rgb, rgb, *mix);
  change_focus(*this, rgb);
  if (gamma != 1 || contrast != 1 || brightness != 1) change_tones(*this, rgb);
  if (vignette_decay != 0 || noise_levels > 0) add_vignette_and_noise(*this, rgb);
  if (!grey) return;
  cv::Mat levels;
  cv::cvtColor(rgb, levels, cv::COLOR_RGB2GRAY);
  cv::cvtColor(levels, rgb, cv::COLOR_GRAY2RGB);
}

std::vector<float> ColourChange::softening() const {
  return cv::getGaussianKernel(blur_px > 0 ? blur_width(blur_px) : 3, blur_px, CV_32F);
}

std::span<const float> ColourChange::noise_table() {
  static const std::vector<float> table = [] {
    Random random(0, "noise table");
    std::vector<float> values(kNoiseStarts + kLongestRow);
    for (float& value : values) value = static_cast<float>(random.normal());
    return values;
  }();
  return table;
}

int ColourChange::noise_start(int row) const {
  return static_cast<int>(Random::mix(noise_seed + row) % kNoiseStarts);
}

Patch Patch::whole(const cv::Mat& rgb, bool lasts) {
  const cv::Rect all({}, rgb.size());
  return {rgb, lasts, all, all};
}

cv::Matx33d Patch::source_map() const {
  const double across = static_cast<double>(from.width) / to.width;
  const double down = static_cast<double>(from.height) / to.height;
  const cv::Matx33d scaling(across, 0, from.x + (across - 1) / 2, 0, down, from.y + (down - 1) / 2, 0, 0, 1);
  const cv::Matx33d mirror(flip ? -1 : 1, 0, flip ? to.width - 1 : 0, 0, 1, 0, 0, 0, 1);
  const cv::Matx33d shift(1, 0, -to.x, 0, 1, -to.y, 0, 0, 1);
  return scaling * mirror * undoing(warp.value_or(cv::Matx23d::eye())) * shift;
}

void Picture::paint(cv::Mat& canvas) const {
  if (patches.front().to.size() == canvas.size()) {
    paint_patch(patches.front(), canvas);
  } else {
    canvas = cv::Scalar::all(kBlank);
    for (const Patch& patch : patches) {
      cv::Mat part(patch.to.size(), CV_8UC3);
      paint_patch(patch, part);
      part.copyTo(canvas(patch.to));
    }
  }
  if (!turn) return;
  cv::warpAffine(canvas.clone(), canvas, *turn, canvas.size(), cv::INTER_LINEAR, cv::BORDER_CONSTANT,
                 cv::Scalar::all(kBlank));
}

cv::Matx33d undoing(const cv::Matx23d& map) {
  return cv::Matx33d(map(0, 0), map(0, 1), map(0, 2), map(1, 0), map(1, 1), map(1, 2), 0, 0, 1).inv();
}

}  // namespace whimbrel
