#pragma once

#include <opencv2/core/mat.hpp>

#include "whimbrel/world/generate/patterns.h"

namespace whimbrel {

// A square sRGB picture with alpha that tiles, while it is being painted.
struct Canvas {
  static constexpr int kSide = 256;

  explicit Canvas(const Random& stream) : random(stream) {}

  // Zero mean and unit deviation. The cell counts are powers of two; each finer octave is `roughness` times
  // as strong as the last.
  cv::Mat1f noise(int cells_x, int cells_y, double roughness);

  // Multiplies the brightness by 1 + strength * field.
  void shade(const cv::Mat1f& field, double strength);

  // Noise in brightness and a little in hue, of a random strength up to this one.
  void mottle(int cells_x, int cells_y, double roughness, double strength);

  // A colour whose brightness, and less so its hue, is off by a share of about `spread`.
  cv::Scalar vary(const cv::Scalar& colour, double spread);
  cv::Scalar grey(double low, double high, double alpha = 255);
  cv::Scalar any_colour();
  cv::Point any_point();

  Random random;
  cv::Mat4b image = cv::Mat4b(kSide, kSide, cv::Vec4b(165, 165, 165, 255));
};

// Each paints the patterns of its own kind and ignores the others.
void paint_built(Canvas& canvas, Pattern pattern);
void paint_natural(Canvas& canvas, Pattern pattern);
void paint_indoor(Canvas& canvas, Pattern pattern);

}  // namespace whimbrel
