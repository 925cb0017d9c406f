#include "whimbrel/lab/takeoff/rewards.h"

#include <cmath>

#include "whimbrel/skills/takeoff/wiring.h"

namespace whimbrel::takeoff {

Costs Costs::parse(const Config& config) {
  config.allow_keys({"drift", "drift_knee_m", "climb", "action_change", "turning"});
  Costs costs;
  config.read("drift", costs.drift, 0, 1000);
  config.read("drift_knee_m", costs.drift_knee_m, 0, 1);
  config.read("climb", costs.climb, 0, 1000);
  config.read("action_change", costs.action_change, 0, 1000);
  config.read("turning", costs.turning, 0, 1000);
  return costs;
}

double default_reward(const Move& move, const Costs& costs) {
  if (move.failed) return -20;
  const Vec3& p_W = move.to.X_WB.position;
  const double knee_m = costs.drift_knee_m;
  const double drift_m = std::sqrt(p_W.head<2>().squaredNorm() + knee_m * knee_m) - knee_m;
  // Standing cannot drift, so it must cost as much as clumsy flight does.
  const double cost = costs.drift * (move.on_ground ? 0.4 : drift_m / (1 + drift_m)) +
                      costs.climb * std::abs(move.to.velocity_W.z() - wanted_climb_m_s(-p_W.z())) +
                      costs.action_change * move.action_change +
                      costs.turning * move.to.angular_velocity_B.squaredNorm() +
                      std::abs(move.to.X_WB.rotation.z());
  return 0.05 * (0.5 - cost);
}

double study_reward(const Move& move) {
  constexpr double kCloser = 0.2;
  constexpr double kSurpassing = -0.2;
  constexpr double kNearM = 1.5;
  if (move.failed) return -10;
  if (move.on_ground) return -1;
  const Vec3& p_W = move.to.X_WB.position;
  double reward = -0.2 * move.to.X_WB.rotation.angularDistance(Quat::Identity()) - 0.1 * p_W.head<2>().norm();
  if (p_W.norm() <= kGoalRadiusM) {
    reward += 1;
  } else if (p_W.z() > kGoalRadiusM) {
    reward += kSurpassing;
  } else if (p_W.norm() < move.from_W.norm()) {
    reward += kCloser;
  }
  if (p_W.norm() < kNearM) reward += 0.1 * (1 - std::abs(move.to.velocity_W.z()));
  return reward;
}

}  // namespace whimbrel::takeoff
