#pragma once

// A training picture as a plan, with every random draw made. The processor paints it here, and a GPU in
// learn/trainer/device_painter.

#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <vector>

#include "whimbrel/core/random.h"

namespace whimbrel {

// Its fields are in the order in which they apply. The default changes nothing.
struct ColourChange {
  // Changes `rgb`, which must be continuous, in place.
  void apply(cv::Mat& rgb) const;

  // The weights of the blur along each axis, whether it is the result or what sharpening takes away.
  std::vector<float> softening() const;

  // Drawing noise afresh would cost more than all the rest, so each row takes a stretch of one table.
  static std::span<const float> noise_table();
  int noise_start(int row) const;

  std::optional<cv::Matx33f> mix;  // White balance, saturation and hue.
  float blur_px = 0;
  float sharpen = 0;
  float gamma = 1;
  float contrast = 1;  // About the image's own mean, or it would push all of a night scene into black.
  float brightness = 1;
  float vignette_decay = 0;  // The log of the gain is this times the square of the distance from the centre.
  float noise_levels = 0;
  uint64_t noise_seed = 0;
  bool grey = false;
};

// Part of an image, fitted to part of the picture. Its fields too are in order.
struct Patch {
  // All of the image, as it is.
  static Patch whole(const cv::Mat& rgb, bool lasts);

  bool shrinks_much() const { return from.area() > 2 * to.area(); }

  // From a pixel of the picture, before its turn, to the pixel of `rgb` that it shows.
  cv::Matx33d source_map() const;

  cv::Mat rgb;
  bool lasts = false;  // Whether `rgb` stays in memory, unchanged, for the whole training.
  cv::Rect from;
  cv::Rect to;
  bool flip = false;
  std::optional<cv::Matx23d> warp;  // What comes into view is a reflection.
  ColourChange colours;
};

struct Picture {
  static constexpr int kBlank = 114;  // The grey of what no patch covers.

  void paint(cv::Mat& canvas) const;

  std::vector<Patch> patches;
  std::optional<cv::Matx23d> turn;
};

// The map that undoes an affine one.
cv::Matx33d undoing(const cv::Matx23d& map);

}  // namespace whimbrel
