#pragma once

#include <string>
#include <vector>

#include "whimbrel/core/findings.h"
#include "whimbrel/lab/trial.h"

namespace whimbrel {

// The top of whatever is within `half_width_m` to either side of a point on a path with this direction.
double skyline_at(const Scene& scene, const Vec2& point_W, const Vec2& direction_W, double half_width_m);

// The flight from the side and from above, against the obstacles.
std::vector<Figure> flight_plots(const Scenario& scenario, const Trial& trial, const std::string& title);

}  // namespace whimbrel
