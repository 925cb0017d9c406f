#pragma once

#include <functional>

#include "whimbrel/core/detection.h"
#include "whimbrel/data/augment.h"

namespace whimbrel {

struct Annotations {
  std::vector<Detection> objects;
  std::vector<Detection> ignored;  // What is found inside these is neither right nor wrong.
};

// Makes a detector's training picture from one image, or from four, each moved, zoomed and recoloured.
struct Collage {
  struct Source {
    Patch whole;
    Annotations labels;  // As shares of its width and height.
  };

  // Plans a picture of this size, and gives the labels in its pixels. `next` gives an image each time that it
  // is called. `twins` are the mirrored classes.
  std::pair<Picture, Annotations> draw(cv::Size size, const std::function<Source()>& next,
                                       const Augmentation& colours,
                                       const std::vector<std::optional<int>>& twins, Random& random) const;

  // With no mosaic, and with changes half as strong.
  Collage calmed() const;

  double mosaic = 0;      // The chance of four images.
  double least_zoom = 1;  // At a zoom of one, an image just fills the canvas.
  double most_zoom = 1;
  double stretch = 0;  // The gain of width over height is drawn from 1 / (1 + stretch) to 1 + stretch.
  double turn_deg = 0;
  double least_visible = 0.3;  // An object is ignored if less of it than this share is left.
};

}  // namespace whimbrel
