#include "whimbrel/skills/trail/clearance.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace whimbrel::trail {
namespace {

constexpr double kLowestM = 0.7;
constexpr double kUnderBranchM = 0.95;
constexpr double kOverLogM = 0.85;
constexpr double kCrossingM = 6;
constexpr double kConeRad = radians(15);
constexpr double kGroundHeardRad = radians(11);  // Of forward lean.
constexpr double kKeptWithinM = 1.7;             // Further off, the cone is wider than the vehicle's way.
constexpr double kHalfWayM = 0.5;

}  // namespace

void HeightHold::update(const Observation& observation, const Sight* sight, double step_s) {
  const Estimate& estimate = *observation.estimate;
  const double moved_m = estimate.velocity_W.head<2>().norm() * step_s;
  crossing_left_m_ -= moved_m;
  std::optional<double> measured_z_m;
  double per_s = 5;
  if (const auto& range = observation.range_down; range && range->distance_m < range->max_distance_m) {
    measured_z_m = (range->X_WB * Vec3(0, 0, -range->distance_m)).z();
  } else if (sight != nullptr && sight->values[kHeight]) {
    // The network errs towards the usual height, which is the unsafe way when the vehicle is low.
    const double height_m = sight->value(kHeight);
    measured_z_m = sight->eye_W.z() - height_m + 0.7 * std::max(0.0, 1.5 - height_m);
    per_s = 2;
  }
  if (!std::exchange(started_, true))
    ground_z_m_ = measured_z_m.value_or(estimate.X_WB.position.z() - cruise_m_);
  ground_z_m_ += slope_ * moved_m;
  // A log under the rangefinder is not the ground.
  if (measured_z_m)
    ground_z_m_ += std::min(per_s * step_s, 1.0) * std::clamp(*measured_z_m - ground_z_m_, -0.6, 0.45);
  if (sight == nullptr) return;
  const bool on_trail = sight->value(kOnTrail) > 0.5;
  slope_ += 0.35 * ((on_trail ? std::clamp(sight->value(kSlope), -0.5, 0.5) : 0) - slope_);
  if (on_trail) watch_for_crossings(*sight);
}

void HeightHold::watch_for_crossings(const Sight& sight) {
  branch_belief_ += 0.4 * (sight.value(kBranch) - branch_belief_);
  log_belief_ += 0.4 * (sight.value(kLog) - log_belief_);
  const bool branch = branch_belief_ > log_belief_;
  const double belief = std::max(branch_belief_, log_belief_);
  if (belief < 0.38) return;
  const double height_m = branch ? std::clamp(sight.value(kHeadroom) - kUnderBranchM, kLowestM, cruise_m_)
                                 : std::max(cruise_m_, std::min(sight.value(kHurdle), 1.2) + kOverLogM);
  // The last views, from nearly beneath a branch, are the least sure, and must not bring it back up.
  const bool rises_under_branch = branch && height_m > crossing_height_m_;
  const double gain = crossing_left_m_ <= 0 ? 1 : rises_under_branch ? 0 : 0.5 * belief;
  crossing_height_m_ += gain * (height_m - crossing_height_m_);
  crossing_left_m_ = std::max(crossing_left_m_, belief > 0.6 ? kCrossingM : kCrossingM / 2);
}

void HeightHold::duck() {
  crossing_height_m_ = kLowestM;
  crossing_left_m_ = kCrossingM / 2;
}

bool HeightHold::explains(const Range& range) const {
  const double dip_rad = roll_pitch_yaw(range.X_WB.rotation).y();
  const double height_m = range.X_WB.position.z() - ground_z_m_;
  const double drop_m = range.distance_m * (std::sin(dip_rad + kConeRad) + slope_);
  const double rise_m = range.distance_m * (std::sin(kConeRad - dip_rad) - slope_);
  if (dip_rad + slope_ > kGroundHeardRad && drop_m > (height_m < 1.1 ? 0.7 : 0.92) * height_m &&
      drop_m < 1.3 * height_m)
    return true;
  if (crossing_left_m_ <= 0 || std::abs(height_m - crossing_height_m_) > 0.3) return false;
  return crossing_height_m_ > cruise_m_ ? drop_m > 0.7 && range.distance_m > 1.5 : rise_m > 0.5;
}

void Veto::add(const Vec3& from_W, double yaw_rad, double distance_m, double time_s) {
  const Vec2 ahead_W = distance_m * direction_of(yaw_rad);
  echoes_.push_back(
      {from_W + Vec3(ahead_W.x(), ahead_W.y(), 0), time_s + (distance_m < kKeptWithinM ? kept_s_ : 0.25)});
}

void Veto::hear(const Range& range, const HeightHold& height) {
  const bool is_new = std::exchange(last_ping_s_, range.time_s) != range.time_s;
  if (is_new && range.distance_m < range.max_distance_m && !height.explains(range))
    add(range.X_WB.position, yaw_of(range.X_WB.rotation), range.distance_m, range.time_s);
}

void Veto::see(const Sight& sight, double time_s) {
  if (std::isfinite(sight.clear_m)) add(sight.eye_W, sight.yaw_rad, sight.clear_m, time_s);
}

double Veto::clear_m(const Vec3& p_WB, double yaw_rad, double time_s) {
  std::erase_if(echoes_, [&](const Echo& echo) { return echo.until_s < time_s; });
  double nearest_m = std::numeric_limits<double>::infinity();
  for (const Echo& echo : echoes_) {
    const Vec3 p_H = Eigen::AngleAxisd(-yaw_rad, Vec3::UnitZ()) * (echo.point_W - p_WB);
    if (p_H.x() > 0 && p_H.tail<2>().cwiseAbs().maxCoeff() < kHalfWayM)
      nearest_m = std::min(nearest_m, p_H.x());
  }
  return nearest_m;
}

}  // namespace whimbrel::trail
