#include "whimbrel/lab/takeoff/task.h"

#include <algorithm>
#include <cmath>

namespace whimbrel::takeoff {

double usual_gust_m_s(const Airframe& airframe) {
  const double thrust = std::max(0.85 * airframe.top_thrust_over_weight(), 1.02);
  const double spare_m_s2 = kGravity * std::min(std::sqrt(thrust * thrust - 1), std::tan(radians(40)));
  const double linear = airframe.hover_drag_per_s();
  const double quadratic = airframe.side_drag_per_m();
  return std::min(kStudyGustMS,
                  2 * spare_m_s2 / (linear + std::sqrt(linear * linear + 4 * quadratic * spare_m_s2)));
}

SensorNoise precise_sensors() { return {.horizontal_drift_m = 0.02, .vertical_drift_m = 0.04}; }

void Episode::watch(double step_s, const Pose& X_WB, const Vec3& goal_W) {
  time_s += step_s;
  last = {X_WB.position - goal_W, X_WB.rotation};
  peak_drift_m = std::max(peak_drift_m, last.position.head<2>().norm());
  const bool inside = last.position.squaredNorm() <= kGoalRadiusM * kGoalRadiusM;
  hold_s = inside ? hold_s + step_s : 0;
  longest_hold_s = std::max(longest_hold_s, hold_s);
  if (inside && !arrival_s) arrival_s = time_s;
}

}  // namespace whimbrel::takeoff
