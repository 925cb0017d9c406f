#include "whimbrel/flight/hand_over.h"

#include <algorithm>
#include <cmath>

namespace whimbrel {
namespace {

constexpr double kGainPerS = 1.5;
constexpr double kBrakingS = 0.3;  // It stops this far ahead rather than come back.
constexpr double kSettledS = 0.4;  // Long enough for a new view's first frames to arrive.
constexpr double kPatienceS = 20;
constexpr double kLeastAbove_m = 0.6;
constexpr double kTooLow_m = 0.35;  // Below the height that the next skill would launch to.

std::optional<double> surface_z_m(const Observation& observation) {
  const std::optional<Range>& range = observation.range_down;
  if (!range || range->distance_m <= 0 || range->distance_m >= range->max_distance_m) return std::nullopt;
  return (range->X_WB * Vec3(0, 0, -range->distance_m)).z();
}

}  // namespace

HandOver::HandOver(const Leg& next, bool indoors)
    : start_z_m_(next.start_z_m),
      face_W_(next.face_W.value_or(next.goal.target_W)),
      least_height_m_(next.skill->needs().launch_height_m),
      indoors_(indoors) {}

void HandOver::choose_station(const Observation& observation) {
  const Estimate& estimate = *observation.estimate;
  const Vec3& p_W = estimate.X_WB.position;
  const Vec2 stop_W = (p_W + kBrakingS * estimate.velocity_W).head<2>();
  const std::optional<double> below_z_m = surface_z_m(observation);
  const bool low = below_z_m && p_W.z() < *below_z_m + least_height_m_ - kTooLow_m;
  station_W_ = {stop_W.x(), stop_W.y(), start_z_m_.value_or(low ? *below_z_m + least_height_m_ : p_W.z())};
  const Vec2 ahead_W = face_W_ - stop_W;
  yaw_rad_ = ahead_W.norm() > 0.5 ? yaw_towards(ahead_W) : yaw_of(estimate.X_WB.rotation);
  unsettled_s_ = observation.time_s;
  deadline_s_ = observation.time_s + kPatienceS + 3 * std::abs(station_W_->z() - p_W.z()) / kSpeed_m_s;
}

Decision HandOver::decide(const Observation& observation) {
  if (!station_W_) choose_station(observation);
  const Estimate& estimate = *observation.estimate;
  const Vec3 error_W = *station_W_ - estimate.X_WB.position;
  const double turn_rad = std::abs(wrap_angle(yaw_rad_ - yaw_of(estimate.X_WB.rotation)));
  const bool level = std::abs(error_W.z()) < 0.15;
  const bool facing = turn_rad < radians(8);
  if (!level || !facing || error_W.head<2>().norm() > 0.5 || estimate.velocity_W.norm() > 0.5)
    unsettled_s_ = observation.time_s;

  if (observation.time_s >= unsettled_s_ + kSettledS)
    return {.state = Decision::State::kArrived, .status = "ready"};
  if (const auto below_z_m = surface_z_m(observation);
      below_z_m && error_W.z() < -0.3 && estimate.X_WB.position.z() < *below_z_m + kLeastAbove_m) {
    return {.state = Decision::State::kGaveUp, .status = "a surface lies above start_z_m"};
  }
  if (observation.time_s > deadline_s_)
    return {.state = Decision::State::kGaveUp, .status = "could not settle for the hand-over"};
  const double speed_m_s = std::min(kGainPerS * error_W.norm(), kSpeed_m_s);
  const char* vertical = error_W.z() > 0 ? "climbing to begin" : "descending to begin";
  return {.command = VelocityCommand{speed_m_s * error_W.normalized(), yaw_rad_},
          .status = !level   ? vertical
                    : facing ? "settling"
                             : "turning to begin",
          .next_look_s = unsettled_s_};
}

}  // namespace whimbrel
