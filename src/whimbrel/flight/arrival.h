#pragma once

#include <algorithm>

#include "whimbrel/skills/skill.h"

namespace whimbrel {

// A goal without a height has any.
inline Vec3 way_to(const Goal& goal, const Vec3& p_W) {
  return Vec3(goal.target_W.x(), goal.target_W.y(), goal.target_height_m.value_or(p_W.z())) - p_W;
}

// Whether the path, whose points have a `time_s` and an `X_WB`, came this near the goal and stayed for
// `hold_s`.
template <class Path>
bool came_within(double radius_m, const Goal& goal, const Path& path, double hold_s = 0) {
  std::optional<double> entered_s;
  return std::ranges::any_of(path, [&](const auto& point) {
    const bool inside = way_to(goal, point.X_WB.position).norm() <= radius_m;
    entered_s = inside ? std::optional(entered_s.value_or(point.time_s)) : std::nullopt;
    return inside && point.time_s - *entered_s >= hold_s;
  });
}

}  // namespace whimbrel
