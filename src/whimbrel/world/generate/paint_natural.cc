// Pictures of what grows or weathers: ground, rock, bark, foliage, water and clouds.

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/frames.h"
#include "whimbrel/world/generate/canvas.h"

namespace whimbrel {
namespace {

constexpr int kSide = Canvas::kSide;
const cv::Scalar kLeaf(165, 165, 165, 255);
const cv::Scalar kTwig(125, 95, 110, 255);  // Brown, once tinted green.
const cv::Scalar kClear(150, 150, 150, 0);

cv::Point step(const cv::Point& from, double angle_rad, double length) {
  return from + cv::Point(cvRound(length * std::cos(angle_rad)), cvRound(length * std::sin(angle_rad)));
}

void draw_leaf(Canvas& canvas, const cv::Point& at, int size, double spread) {
  const double angle_deg = canvas.random.uniform(0, 180);
  cv::ellipse(canvas.image, at, {size, (size * 3 + 2) / 5}, angle_deg, 0, 360, canvas.vary(kLeaf, spread),
              -1);
}

// Leaves, pebbles or flecks, all over.
void strew(Canvas& canvas, int count, int size, double spread) {
  for (int i = 0; i < count; ++i) draw_leaf(canvas, canvas.any_point(), size, spread);
}

void draw_cracks(Canvas& canvas, int count) {
  for (int i = 0; i < count; ++i) {
    cv::Point at = canvas.any_point();
    double angle = canvas.random.uniform(0, 2 * kPi);
    for (int piece = 0; piece < 10; ++piece, angle += canvas.random.uniform(-0.7, 0.7)) {
      const cv::Point next = step(at, angle, 8);
      cv::line(canvas.image, at, next, canvas.grey(95, 135));
      at = next;
    }
  }
}

void paint_leaves(Canvas& canvas) {
  Random& random = canvas.random;
  const int size = random.integer(7, 16);
  const int per_spray = static_cast<int>(random.uniform(1300, 2800) / (size * size));
  const cv::Point middle(kSide / 2, kSide / 2);
  for (int spray = 0; spray < 11; ++spray) {
    const double angle = spray * 2 * kPi / 11 + random.uniform(-0.3, 0.3);
    const double reach = random.uniform(80, 112);
    cv::line(canvas.image, middle, step(middle, angle, reach), kTwig, 2);
    for (int i = 0; i < per_spray; ++i) {
      const cv::Point on_twig = step(middle, angle, reach * std::sqrt(random.uniform()));
      draw_leaf(canvas, step(on_twig, angle + kPi / 2, random.uniform(-22, 22)), size, 0.35);
    }
  }
}

// A rib from the bottom to the top, with needles or leaflets on both sides.
void paint_feather(Canvas& canvas, int gap_px, int thickness, double taper) {
  const double sweep = canvas.random.uniform(0.25, 0.7);
  for (int y = kSide; y > 10; y -= gap_px) {
    for (const double angle : {-sweep, kPi + sweep}) {
      const double length = 140 * (1 - taper * (kSide - y) / kSide) * canvas.random.uniform(0.7, 1);
      const cv::Point root(kSide / 2, y);
      const cv::Point tip = step(root, angle + canvas.random.uniform(-0.12, 0.12), length);
      cv::line(canvas.image, root, tip, canvas.vary(kLeaf, 0.35), thickness);
    }
  }
  cv::line(canvas.image, {kSide / 2, kSide}, {kSide / 2, 0}, kTwig, 4);
}

void draw_twig(Canvas& canvas, const cv::Point& from, double angle_rad, int order) {
  const cv::Point to = step(from, angle_rad, canvas.random.uniform(35, 70));
  cv::line(canvas.image, from, to, canvas.vary(kLeaf, 0.2), 2 + order / 2);
  if (order == 0) return;
  for (const int side : {-1, 1})
    draw_twig(canvas, to, angle_rad + side * canvas.random.uniform(0.1, 0.7), order - 1);
}

void paint_blades(Canvas& canvas) {
  for (int i = canvas.random.integer(30, 80); i > 0; --i) {
    const cv::Point root(canvas.random.integer(60, 196), kSide);
    const double angle = -kPi / 2 + canvas.random.uniform(-0.35, 0.35);
    const cv::Point tip = step(root, angle, canvas.random.uniform(90, 250));
    cv::line(canvas.image, root, tip, canvas.vary(kLeaf, 0.35), 3);
  }
}

// `cover` is in deviations of the noise: 0 covers half of the sky, and 3 all of it.
void paint_clouds(Canvas& canvas, double cover) {
  Random& random = canvas.random;
  const int cells_x = 4 << random.integer(0, 1);
  const int cells_y = 4 << random.integer(0, 1);
  const cv::Mat1f thickness = canvas.noise(cells_x, cells_y, random.uniform(0.45, 0.65));
  const double sharpness = random.log_uniform(0.4, 2.5);
  const double gloom = random.uniform(8, 30);
  for (int i = 0; i < kSide * kSide; ++i) {
    const double depth = thickness[0][i] + cover;
    const double level = 255 - gloom * std::max(0.0, depth - std::max(0.4, cover - 2));
    canvas.image[0][i] = cv::Scalar(level, level + 1, level + 5, 255 * sharpness * depth);
  }
}

}  // namespace

void paint_natural(Canvas& canvas, Pattern pattern) {
  Random& random = canvas.random;
  if (pattern >= Pattern::kLeaves && pattern <= Pattern::kBlades) canvas.image = kClear;
  const double roughness = random.uniform(0.6, 1.05);
  const int size = random.integer(1, 4);
  switch (pattern) {
    case Pattern::kPlaster:
      draw_cracks(canvas, size / 4);
      return canvas.mottle(2 << size / 2, 4, roughness, 0.07);
    case Pattern::kGrass:
      strew(canvas, random.integer(0, 500), 1, 0.5);
      canvas.mottle(8, 8, 0.85, 0.12);
      return canvas.mottle(64, 64, 1.1, 0.22);
    case Pattern::kAsphalt:
      draw_cracks(canvas, 2 * (size - 1));
      canvas.mottle(2, 4, 0.65, 0.07);
      return canvas.mottle(128, 128, 1.3, 0.12);
    case Pattern::kSoil:
      strew(canvas, random.integer(0, 1500) / size, size, 0.35);
      return canvas.mottle(8, 8 << size % 3, roughness, 0.16);
    case Pattern::kRock:
      draw_cracks(canvas, 8 * size);
      return canvas.mottle(4, 8, 0.78, 0.28);
    case Pattern::kBark:
      return canvas.mottle(32, 4 << size % 3, 0.75, 0.35);
    case Pattern::kWater:
      return canvas.mottle(8, 32, 0.7, 0.2);
    case Pattern::kHedge:
      canvas.image = canvas.grey(50, 100);
      strew(canvas, 20000 / ((size + 3) * (size + 3)), size + 3, 0.4);
      return canvas.mottle(4, 4, 0.6, 0.2);
    case Pattern::kStain:
      canvas.image = canvas.grey(128, 128);
      return canvas.mottle(4 << size / 2, 4, roughness - 0.2, 0.17);
    case Pattern::kLeaves:
      return paint_leaves(canvas);
    case Pattern::kNeedles:
      return paint_feather(canvas, 6 + size, 5, 0.75);
    case Pattern::kFrond:
      return paint_feather(canvas, 7 + size, 4, 0.4);
    case Pattern::kTwigs:
      return draw_twig(canvas, {kSide / 2, kSide}, -kPi / 2, 4);
    case Pattern::kBlades:
      return paint_blades(canvas);
    case Pattern::kClouds:
      return paint_clouds(canvas, random.uniform(-0.9, 1));
    case Pattern::kOvercast:
      return paint_clouds(canvas, random.uniform(1.8, 3.5));
    default:
      return;
  }
}

}  // namespace whimbrel
