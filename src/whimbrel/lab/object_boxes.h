#pragma once

// Detection labels from the object ids of a rendering.

#include <vector>

#include "whimbrel/core/detection.h"
#include "whimbrel/sim/camera.h"

namespace whimbrel {

struct ObjectBox {
  Box box;  // Around the part that is seen, in the pixels of `lens`.
  int object = 0;
  float visible_share = 0;  // Of the part of its convex outline that lies in the frame.
  float nearest_m = 0;      // Along the optical axis.
};

// Which objects are seen well enough to be labelled.
struct BoxRules {
  float least_side_px = 6;
  float least_visible_share = 0.25F;

  bool accept(const ObjectBox& seen) const {
    return std::min(seen.box.width(), seen.box.height()) >= least_side_px &&
           seen.visible_share >= least_visible_share;
  }
};

// Every object of this kind that shows in `frame`, which was rendered from `X_WC` with the shape and field of
// view of `lens`, at any size. A few stray pixels, seen through a chink, do not widen a box.
std::vector<ObjectBox> object_boxes(const World& world, Kind kind, const Pose& X_WC, const Pinhole& lens,
                                    const Rendering& frame);

// Those that the rules accept, as labels of class 0.
std::vector<Detection> labels_of(const std::vector<ObjectBox>& boxes, const BoxRules& rules);

// The rest, which are to be neither taught nor scored.
std::vector<Detection> crowds_of(const std::vector<ObjectBox>& boxes, const BoxRules& rules);

}  // namespace whimbrel
