#pragma once

#include <algorithm>

namespace whimbrel {

// In pixels, where the top left pixel covers [0, 1) x [0, 1).
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  float width() const { return right - left; }
  float height() const { return bottom - top; }
  float area() const { return std::max(0.F, width()) * std::max(0.F, height()); }

  Box scaled(float x, float y) const { return {left * x, top * y, right * x, bottom * y}; }

  // Its area is zero if the two do not meet.
  Box within(const Box& other) const {
    return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
            std::min(bottom, other.bottom)};
  }
};

inline float intersection_over_union(const Box& a, const Box& b) {
  const float shared = a.within(b).area();
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

// An object that a detector found or, with a score of one, that a label names.
struct Detection {
  Box box;
  int label = 0;  // Indexes the classes of the model or data set.
  float score = 1;
};

}  // namespace whimbrel
