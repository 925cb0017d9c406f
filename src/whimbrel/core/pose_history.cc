#include "whimbrel/core/pose_history.h"

#include <algorithm>

namespace whimbrel {
namespace {

constexpr double kHistory_s = 2;
constexpr double kLongestExtrapolation_s = 0.4;

Pose extrapolate(const Estimate& from, double ahead_s) {
  const Vec3 turn_B = from.angular_velocity_B * ahead_s;
  return {from.X_WB.position + from.velocity_W * ahead_s,
          from.X_WB.rotation * Quat(Eigen::AngleAxisd(turn_B.norm(), turn_B.normalized()))};
}

}  // namespace

void PoseHistory::remember(const Estimate& estimate) {
  // The clock steps back when the autopilot reboots or its time is synchronised anew.
  while (!estimates_.empty() && !(estimates_.back().time_s < estimate.time_s)) estimates_.pop_back();
  estimates_.push_back(estimate);
  while (estimates_.front().time_s < estimate.time_s - kHistory_s) estimates_.pop_front();
}

std::optional<Pose> PoseHistory::at(double time_s) const {
  if (estimates_.empty() || time_s < estimates_.front().time_s - kLongestExtrapolation_s) return std::nullopt;
  // No one observes during a lockstep launch, so the next reading is older than the first pose.
  if (time_s < estimates_.front().time_s)
    return extrapolate(estimates_.front(), time_s - estimates_.front().time_s);
  const auto after = std::ranges::upper_bound(estimates_, time_s, {}, &Estimate::time_s);
  const Estimate& before = *std::prev(after);
  const double since_s = time_s - before.time_s;
  if (after != estimates_.end())
    return interpolate(before.X_WB, after->X_WB, since_s / (after->time_s - before.time_s));
  if (since_s > kLongestExtrapolation_s) return std::nullopt;
  return extrapolate(before, since_s);
}

}  // namespace whimbrel
