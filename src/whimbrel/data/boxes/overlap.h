#pragma once

#include <opencv2/core/types.hpp>

#include "whimbrel/core/detection.h"

namespace whimbrel {

// The smallest box that holds both.
inline Box hull_of(const Box& a, const Box& b) {
  return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right),
          std::max(a.bottom, b.bottom)};
}

inline float share_inside(const Box& box, const Box& region) {
  const float shared = box.within(region).area();
  return shared > 0 ? shared / box.area() : 0;
}

// The overlap of two boxes of these sizes that have one centre.
inline float shape_overlap(cv::Size2f a, cv::Size2f b) {
  return intersection_over_union({0, 0, a.width, a.height}, {0, 0, b.width, b.height});
}

}  // namespace whimbrel
