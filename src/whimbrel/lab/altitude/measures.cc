#include "whimbrel/lab/altitude/measures.h"

#include <algorithm>

#include "whimbrel/lab/flight_plots.h"

namespace whimbrel::altitude {

Measures measure_flight(const Scenario& scenario, const Trial& trial) {
  constexpr double kStepM = 0.25;
  constexpr int kStepsAround = 4;
  constexpr double kSafeM = 1;
  const Vec2 line_W = scenario.goal.target_W - scenario.start.position.head<2>();
  std::vector<double> heights_m;
  std::vector<double> tops_m;
  Vec2 last_W = Vec2::Constant(1e9);
  for (const TrackPoint& point : trial.track) {
    const Vec3& p_WB = point.X_WB.position;
    if ((p_WB.head<2>() - last_W).norm() < kStepM) continue;
    last_W = p_WB.head<2>();
    heights_m.push_back(p_WB.z());
    tops_m.push_back(skyline_at(*scenario.scene, last_W, line_W.normalized(), 0.6));
  }
  double sum_m = 0;
  const int count = static_cast<int>(tops_m.size());
  for (int i = 0; i < count; ++i) {
    const double top_m = *std::max_element(tops_m.begin() + std::max(i - kStepsAround, 0),
                                           tops_m.begin() + std::min(i + kStepsAround + 1, count));
    sum_m += std::max(heights_m[i] - top_m - kSafeM, 0.0);
  }
  return {{"ground_speed_share", line_W.norm() / std::max(trial.duration_s, 1e-3) / scenario.goal.speed_m_s},
          {"height_above_safe_path_m", sum_m / std::max(count, 1)}};
}

}  // namespace whimbrel::altitude
