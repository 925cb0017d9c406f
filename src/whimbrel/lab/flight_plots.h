#pragma once

#include <string>
#include <vector>

#include "whimbrel/core/findings.h"
#include "whimbrel/lab/trial.h"

namespace whimbrel {

std::shared_ptr<const Scene> without_ceilings(const std::shared_ptr<const Scene>& scene);

// A box of the frame L, from so high that it is nearly a map.
Plot::Backdrop view_from_above(const Scene& scene, const Pose& X_WL, const Eigen::AlignedBox3d& box_L);

// The top of whatever is within `half_width_m` to either side of a point on a path with this direction.
double skyline_at(const Scene& scene, const Vec2& point_W, const Vec2& direction_W, double half_width_m);

// The flight from the side and from above, against the obstacles.
std::vector<Figure> flight_plots(const Scenario& scenario, const Trial& trial, const std::string& title);

}  // namespace whimbrel
