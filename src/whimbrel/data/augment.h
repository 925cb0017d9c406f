#pragma once

#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/config.h"
#include "whimbrel/core/random.h"
#include "whimbrel/data/picture.h"

namespace whimbrel {

// Random changes that make one camera's images look like any camera's. Each strength is the most that is
// drawn, and zero turns the change off. Gains are drawn from 1 / (1 + strength) to 1 + strength.
struct Augmentation {
  static Augmentation parse(const Config& config);

  double chance = 1;  // That an image's colours change at all, and likewise its geometry.
  double brightness = 0;
  double contrast = 0;
  double gamma = 0;
  double colour = 0;  // The gain of each channel.
  double saturation = 0;
  double hue_deg = 0;
  double grey_chance = 0;
  double blur_px = 0;   // A Gaussian's deviation; half of the images get none.
  double sharpen = 0;   // The amount of an unsharp mask, for some of that half.
  double noise = 0;     // A deviation, as a share of white.
  double vignette = 0;  // The light lost in the corners.
  bool flip = false;
  double zoom = 0;
  double aspect = 0;
  double shift = 0;  // A share of the width and of the height.
  double rotate_deg = 0;
  bool flip_vertical = false;

  // A change of geometry for an image of this size, if any. That would spoil labels of depth, heading and the
  // like. With `keeps_sides`, nothing shifts sideways, so what was in the centre stays there.
  std::optional<cv::Matx23d> draw_warp(cv::Size size, bool keeps_sides, Random& random) const;

  ColourChange draw_colours(Random& random) const;
};

// What each class becomes in a mirror: "turn_left" becomes "turn_right", or nothing if there is no such
// class.
std::vector<std::optional<int>> mirrored_classes(const std::vector<std::string>& classes);

// Whether two of the classes swap in a mirror.
bool has_sides(const std::vector<std::string>& classes);

}  // namespace whimbrel
