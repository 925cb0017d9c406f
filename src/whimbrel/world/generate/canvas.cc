#include "whimbrel/world/generate/canvas.h"

#include <cstring>
#include <map>
#include <mutex>
#include <opencv2/core/hal/intrin.hpp>
#include <opencv2/imgproc.hpp>
#include <span>

#include "whimbrel/world/without_ipp.h"

namespace whimbrel {

cv::Mat1f Canvas::noise(int cells_x, int cells_y, double roughness) {
  cv::Mat1f sum = cv::Mat1f::zeros(cells_y, cells_x);
  for (double strength = 1;; strength *= roughness) {
    for (float& value : std::span(sum[0], sum.total())) value += strength * random.uniform(-1, 1);
    if (sum.cols == kSide && sum.rows == kSide) break;
    const int across = sum.cols < kSide ? 2 : 1;
    const int down = sum.rows < kSide ? 2 : 1;
    cv::Mat1f wrapped;
    cv::copyMakeBorder(sum, wrapped, 2, 2, 2, 2, cv::BORDER_WRAP);
    cv::resize(wrapped, wrapped, {}, across, down, cv::INTER_CUBIC);
    sum = wrapped(cv::Rect(2 * across, 2 * down, sum.cols * across, sum.rows * down)).clone();
  }
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(sum, mean, deviation);
  sum.convertTo(sum, CV_32F, 1 / deviation[0], -mean[0] / deviation[0]);
  return sum;
}

void Canvas::shade(const cv::Mat1f& field, double strength) {
  const float* value = field[0];
  for (cv::Vec4b& texel : std::span(image[0], image.total())) {
    const auto gain = static_cast<float>(1 + strength * *value++);
    const cv::v_float32x4 colour = cv::v_cvt_f32(cv::v_reinterpret_as_s32(cv::v_load_expand_q(texel.val)));
    const cv::v_int32x4 shaded = cv::v_round(cv::v_mul(colour, cv::v_float32x4(gain, gain, gain, 1)));
    const cv::v_int16x8 halves = cv::v_pack(shaded, shaded);
    const uint32_t bytes = cv::v_get0(cv::v_reinterpret_as_u32(cv::v_pack_u(halves, halves)));
    std::memcpy(texel.val, &bytes, sizeof(bytes));
  }
}

void Canvas::mottle(int cells_x, int cells_y, double roughness, double strength) {
  const cv::Mat1f field = noise(cells_x, cells_y, roughness);
  strength *= random.uniform(0.25, 1);
  shade(field, strength);
  // The same field, moved aside, shifts the hue between warm and cool.
  const auto warmth = static_cast<float>(strength * random.uniform(0, 60));
  for (int i = 0; i < kSide * kSide; ++i) {
    cv::Vec4b& texel = image[0][i];
    texel[0] = cv::saturate_cast<uchar>(texel[0] + warmth * field[0][(i + 97 * kSide) % (kSide * kSide)]);
  }
}

cv::Scalar Canvas::vary(const cv::Scalar& colour, double spread) {
  const double gain = 1 + spread * random.uniform(-1, 1);
  cv::Scalar varied = colour;
  for (int c = 0; c < 3; ++c) varied[c] *= gain + 0.2 * spread * random.uniform(-1, 1);
  return varied;
}

cv::Scalar Canvas::grey(double low, double high, double alpha) {
  const double level = random.uniform(low, high);
  return {level, level, level, alpha};
}

cv::Scalar Canvas::any_colour() {
  if (random.chance(0.35)) return grey(15, 250);
  return {random.uniform(20, 240), random.uniform(20, 220), random.uniform(20, 220), 255};
}

cv::Point Canvas::any_point() { return {random.integer(0, kSide - 1), random.integer(0, kSide - 1)}; }

std::shared_ptr<const Texture> pick_texture(Pattern pattern, Random& random) {
  constexpr int kVariants = 24;  // About 220 MB once all are painted.
  static std::mutex mutex;
  static std::map<int, std::shared_ptr<const Texture>> pool;
  const int key = static_cast<int>(pattern) * kVariants + random.integer(0, kVariants - 1);
  {
    const std::scoped_lock lock(mutex);
    if (const auto found = pool.find(key); found != pool.end()) return found->second;
  }
  // Painted outside the lock, since OpenCV may run other tasks on this thread. Rivals paint the same picture.
  const WithoutIpp quicker;
  Canvas canvas(Random(0, "pattern", key));
  paint_built(canvas, pattern);
  paint_natural(canvas, pattern);
  paint_indoor(canvas, pattern);
  // Every ray through a cut-out reads its largest level, which had better stay in the cache.
  if (pattern >= Pattern::kLeaves && pattern <= Pattern::kRailings) {
    cv::resize(canvas.image, canvas.image, {}, 0.5, 0.5, cv::INTER_AREA);
  }
  auto texture = std::make_shared<const Texture>(canvas.image);
  const std::scoped_lock lock(mutex);
  return pool.try_emplace(key, std::move(texture)).first->second;
}

}  // namespace whimbrel
