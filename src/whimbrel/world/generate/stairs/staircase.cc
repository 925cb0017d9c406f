#include "whimbrel/world/generate/stairs/staircase.h"

#include <numeric>

namespace whimbrel::stairway {
namespace {

// Returns the flight's head.
Frame lay_flight(Staircase& stairs, const Frame& foot) {
  const auto index = static_cast<int>(stairs.feet.size());
  const Frame head{foot.at(stairs.length_m(index), 0, stairs.rise_m * stairs.risers[index]), foot.ahead};
  for (const float hand : {1.0F, -1.0F}) {
    const float y = hand * stairs.width_m / 2;
    stairs.edges.push_back({foot.at(0, y, stairs.rise_m), head.at(0, y), hand});
  }
  stairs.feet.push_back(foot);
  stairs.walk.insert(stairs.walk.end(), {foot.at(0, 0, stairs.rise_m), head.origin});
  return head;
}

// Returns the next flight's foot.
Frame lay_landing(Staircase& stairs, const Frame& entry) {
  const float hand = stairs.hand;
  const float half = hand * stairs.width_m / 2;
  const float depth = stairs.form == Form::kL ? stairs.width_m : stairs.landing_m;
  const float well = hand * stairs.well_m;
  const float far = stairs.form == Form::kU ? 3 * half + well : half;
  const float climb = stairs.rise_m * std::max(0, stairs.winders - 1);
  stairs.landing_entry = entry;
  stairs.landing = entry.rect(0, depth, -half, far);
  const auto outer_edges = [&](std::initializer_list<Point> corners) {
    for (const Point* p = corners.begin(); p + 1 != corners.end(); ++p)
      stairs.edges.push_back({p[0], p[1], -hand, p + 2 != corners.end()});
  };
  if (stairs.form == Form::kStraight) {
    outer_edges({entry.at(0, -half), entry.at(depth, -half)});
    stairs.edges.push_back({entry.at(0, half), entry.at(depth, half), hand});
    return {entry.at(depth), entry.ahead};
  }
  stairs.walk.push_back(entry.at(depth / 2, 0, climb / 3));
  if (stairs.form == Form::kL) {
    outer_edges({entry.at(0, -half), entry.at(depth, -half, climb / 2), entry.at(depth, half, climb)});
    return {entry.at(depth / 2, half, climb), hand * left_of(entry.ahead)};
  }
  outer_edges({entry.at(0, -half), entry.at(depth, -half, climb / 3), entry.at(depth, far, 2 * climb / 3),
               entry.at(0, far, climb)});
  stairs.edges.push_back({entry.at(0, half), entry.at(0, half + well, climb), hand});
  stairs.walk.push_back(entry.at(depth / 2, far - half, 2 * climb / 3));
  return {entry.at(0, far - half, climb), -entry.ahead};
}

}  // namespace

float Measures::height_m() const {
  return rise_m * std::accumulate(risers.begin(), risers.end(), std::max(0, winders - 1));
}

Staircase::Staircase(const Measures& measures, const Frame& foot) : Measures(measures) {
  head = lay_flight(*this, foot);
  if (risers.size() > 1) head = lay_flight(*this, lay_landing(*this, head));
}

std::vector<Rect> Staircase::opening(float covered_m) const {
  const float half = width_m / 2 + kWallM;
  std::vector<Rect> rects{feet[0].rect(covered_m, length_m(0), -half, half)};
  if (feet.size() == 1) return rects;
  rects.push_back(feet[1].rect(0, length_m(1), -half, half));
  const float depth = landing.sizes().dot(landing_entry.ahead.cwiseAbs());
  const float far = form == Form::kU ? half + width_m + well_m : half;
  rects.push_back(landing_entry.rect(0, depth + kWallM, -hand * half, hand * far));
  if (form == Form::kU) {
    const float shared_m = std::min(length_m(0) - covered_m, length_m(1));
    rects.push_back(landing_entry.rect(-shared_m, 0, -hand * half, hand * far));
  }
  return rects;
}

}  // namespace whimbrel::stairway
