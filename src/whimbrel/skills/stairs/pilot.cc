#include "whimbrel/skills/stairs/pilot.h"

#include <algorithm>

namespace whimbrel::stairs {
namespace {

constexpr double kWeaveRad = radians(25);  // It turns back here, and overshoots by about as much again.
constexpr double kYawLeadRad = radians(70);
constexpr double kAccelerationMS2 = 2;
constexpr double kBrakingMS2 = 0.9;
constexpr double kSlowestMS = 0.35;
constexpr double kLagS = 0.3;
constexpr double kMostVerticalMS = 0.9;
constexpr size_t kCarrot = 4;  // In points of the route.
constexpr size_t kGaze = 12;

}  // namespace

void Pilot::update(double time_s, const Pose& X_MB) {
  const double yaw_rad = yaw_of(X_MB.rotation);
  if (time_s_) {
    step_s_ = std::clamp(time_s - *time_s_, 0.01, 0.2);
    turned_rad_ += std::abs(wrap_angle(yaw_rad - yaw_rad_));
    if (time_s > *time_s_ + 0.3) velocity_.setZero();  // The supervisor has held the vehicle.
  }
  time_s_ = time_s;
  position_ = X_MB.position;
  yaw_rad_ = yaw_rad;
}

// It turns back by the measured heading, so any autopilot's rate of yaw will do.
double Pilot::weave(double middle_rad) {
  const double offset_rad = wrap_angle(yaw_rad_ - middle_rad);
  if (std::abs(offset_rad) > kWeaveRad) side_ = offset_rad > 0 ? -1 : 1;
  return spin();
}

double Pilot::spin() const { return yaw_rad_ + side_ * kYawLeadRad; }

size_t Pilot::nearest(const Route& route) const {
  const auto distance = [&](const Route::Point& point) {
    return (point.position - position_).cwiseProduct(Vec3(1, 1, 0.3)).squaredNorm();
  };
  return std::ranges::min_element(route.points, {}, distance) - route.points.begin();
}

bool Pilot::is_blocked(const Route& route, const Map& map) const {
  const size_t first = nearest(route);
  for (size_t i = first; i < std::min(first + 2 * kGaze, route.points.size()); ++i) {
    if (map.clearance_m(route.points[i].position) < std::min(least_room_m_, route.points[i].room_m) - 0.05)
      return true;
  }
  return false;
}

VelocityCommand Pilot::follow(const Route& route, const Map& map) {
  const std::vector<Route::Point>& points = route.points;
  const size_t here = nearest(route);
  const auto ahead = [&](size_t count) -> const Vec3& {
    return points[std::min(here + count, points.size() - 1)].position;
  };
  const Vec2 to_carrot = (ahead(kCarrot) - position_).head<2>();

  // It must be able to slow down in time for each tight place, each bend and the end.
  double speed_m_s = speed_m_s_;
  double along_m = 0;
  for (size_t i = 0; here + i < points.size(); ++i) {
    along_m += i == 0 ? 0 : (ahead(i) - ahead(i - 1)).head<2>().norm();
    const Vec2 onward = (ahead(i + kCarrot) - ahead(i)).head<2>();
    const double bend = onward.norm() < 0.2 ? 0 : 1 - onward.normalized().dot(to_carrot.normalized());
    const double there_m_s = std::max(
        kSlowestMS, (kSlowestMS + 2.5 * (points[here + i].room_m - least_room_m_)) / (1 + 1.5 * bend));
    speed_m_s = std::min(speed_m_s,
                         std::sqrt(there_m_s * there_m_s + 2 * kBrakingMS2 * std::max(0.0, along_m - 0.3)));
  }
  speed_m_s = std::min(speed_m_s, 1.3 * std::max(along_m, to_carrot.norm()));

  const bool ends_soon = here + kGaze / 2 >= points.size() && route.kind != Route::Kind::kLanding;
  const Vec2 to_gaze = ((ends_soon ? route.gaze : ahead(kGaze)) - position_).head<2>();
  const double gaze_rad = to_gaze.norm() > 0.2 ? yaw_towards(to_gaze) : yaw_rad_;
  if (std::abs(wrap_angle(gaze_rad - yaw_rad_)) > radians(80)) speed_m_s = std::min(speed_m_s, kSlowestMS);

  const double height_error_m = ahead(0).z() - position_.z();
  speed_m_s *= std::clamp(1.6 - 2 * std::abs(height_error_m), 0.2, 1.0);
  const double slope =
      (ahead(kCarrot).z() - ahead(0).z()) / std::max((ahead(kCarrot) - ahead(0)).head<2>().norm(), 0.2);
  speed_m_s = std::min(speed_m_s, 0.8 * kMostVerticalMS / std::max(std::abs(slope), 0.1));
  const Vec2 level = speed_m_s * to_carrot.normalized();
  return {kept_clear(eased({level.x(), level.y(), slope * velocity_.head<2>().norm() + 1.5 * height_error_m}),
                     map),
          weave(gaze_rad)};
}

VelocityCommand Pilot::hold(const Vec3& position, double yaw_rad, const Map& map) {
  Vec3 velocity = 1.5 * (position - position_);
  velocity.head<2>() /= std::max(1.0, velocity.head<2>().norm() / std::min(speed_m_s_, 0.5));
  return {kept_clear(eased(velocity), map), yaw_rad};
}

VelocityCommand Pilot::sink_to(const Vec3& position, double yaw_rad) {
  return {eased(1.5 * (position - position_)), yaw_rad};
}

Vec3 Pilot::eased(const Vec3& velocity) {
  const double most_m_s = kAccelerationMS2 * step_s_;
  const Vec3 change = velocity - velocity_;
  velocity_.head<2>() += change.head<2>() / std::max(1.0, change.head<2>().norm() / most_m_s);
  velocity_.z() = std::clamp(velocity_.z() + std::clamp(change.z(), -most_m_s, most_m_s), -kMostVerticalMS,
                             kMostVerticalMS);
  return velocity_;
}

// Whatever the route says, it backs away from a return that it is about to come too near.
Vec3 Pilot::kept_clear(const Vec3& velocity, const Map& map) const {
  const Vec3 soon = position_ + kLagS * velocity;
  const double short_m = std::max(0.0, least_room_m_ + 0.05 - map.clearance_m(soon));
  const auto gain = [&](const Vec3& axis) {
    return map.clearance_m(soon + Map::kCellM * axis) - map.clearance_m(soon - Map::kCellM * axis);
  };
  return velocity +
         std::min(3 * short_m, 0.4) / (2 * Map::kCellM) * Vec3(gain(Vec3::UnitX()), gain(Vec3::UnitY()), 0);
}

}  // namespace whimbrel::stairs
