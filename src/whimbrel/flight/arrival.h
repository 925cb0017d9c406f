#pragma once

#include <algorithm>

#include "whimbrel/skills/skill.h"

namespace whimbrel {

// Whether any point of the path, each with an `X_WB`, is this near the goal. A goal without a height has any.
template <class Path>
bool came_within(double radius_m, const Goal& goal, const Path& path) {
  return std::ranges::any_of(path, [&](const auto& point) {
    const Vec3& p_W = point.X_WB.position;
    const Vec3 goal_W(goal.target_W.x(), goal.target_W.y(), goal.target_height_m.value_or(p_W.z()));
    return (p_W - goal_W).norm() <= radius_m;
  });
}

}  // namespace whimbrel
