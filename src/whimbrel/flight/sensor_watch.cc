#include "whimbrel/flight/sensor_watch.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

namespace whimbrel {
namespace {

constexpr double kOldestReading_s = 0.4;
constexpr double kLongestCameraDelay_s = 0.5;
constexpr int kFewestReturns = 10;  // The floor alone gives far more.
constexpr double kBlack = 25;
constexpr double kWhite = 240;
constexpr double kVisibleMove_m = 0.3;
constexpr double kVisibleTurn_rad = radians(5);

// A reading from the future, or at no time at all, is no more use than an old one.
bool is_recent(double reading_s, double now_s, double oldest_s) {
  return std::abs(now_s - reading_s) <= oldest_s;
}

bool is_sane(const Pose& pose) {
  return pose.position.allFinite() && std::abs(pose.rotation.norm() - 1) < 0.1;
}

bool is_sane(const Estimate& estimate) {
  return is_sane(estimate.X_WB) && estimate.velocity_W.allFinite() && estimate.angular_velocity_B.allFinite();
}

bool same_pixels(const cv::Mat& a, const cv::Mat& b) {
  return a.size() == b.size() && cv::norm(a, b, cv::NORM_INF) == 0;
}

// The grey level of an image that is all of one colour.
std::optional<double> plain_level(const cv::Mat& rgb) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(rgb, mean, deviation);
  if (std::max({deviation[0], deviation[1], deviation[2]}) > 2) return std::nullopt;
  return (mean[0] + mean[1] + mean[2]) / 3;
}

bool visibly_apart(const Pose& a, const Pose& b) {
  return (a.position - b.position).norm() > kVisibleMove_m ||
         a.rotation.angularDistance(b.rotation) > kVisibleTurn_rad;
}

void drop_if_stale(std::optional<Range>& range, double now_s) {
  const bool usable = range && range->distance_m >= 0 && is_sane(range->X_WB) &&
                      is_recent(range->time_s, now_s, kOldestReading_s);
  if (!usable) range.reset();
}

std::optional<std::string> check_lidar(const Observation& observation) {
  const auto& scan = observation.scan;
  if (!scan) return "no lidar scan";
  if (!is_sane(scan->X_WB)) return "pose not a number";
  if (!is_recent(scan->time_s, observation.time_s, kOldestReading_s)) return "lidar stale";
  const auto answered = [](const Scan::Beam& beam) { return std::isfinite(beam.distance_m); };
  if (std::ranges::count_if(scan->beams, answered) < kFewestReturns) return "lidar blind";
  return std::nullopt;
}

}  // namespace

bool has_usable_pose(const Observation& observation) {
  const auto& estimate = observation.estimate;
  return estimate && is_sane(*estimate) && is_recent(estimate->time_s, observation.time_s, kOldestReading_s);
}

SensorWatch::SensorWatch(const Needs& needs, bool simulated)
    : needs_camera_(needs.camera.has_value()),
      needs_lidar_(needs.lidar),
      simulated_(simulated),
      patience_s_(1 / needs.decisions_per_s + kGrace_s) {}

std::optional<std::string> SensorWatch::check(Observation& observation) {
  drop_if_stale(observation.range_down, observation.time_s);
  drop_if_stale(observation.range_forward, observation.time_s);
  auto fault = needs_camera_ ? check_camera(observation) : std::nullopt;
  if (!fault && needs_lidar_) fault = check_lidar(observation);
  if (has_usable_pose(observation)) return fault;
  if (!observation.estimate) return "no pose";
  return is_sane(*observation.estimate) ? "pose stale" : "pose not a number";
}

std::optional<std::string> SensorWatch::check_camera(const Observation& observation) {
  if (!observation.frame || observation.frame->rgb.empty()) return "no camera frame";
  const Frame& frame = *observation.frame;
  if (!is_sane(frame.X_WC)) return "pose not a number";
  if (!first_alike_ || frame.time_s != newest_frame_s_) {
    newest_frame_s_ = frame.time_s;
    newest_frame_seen_s_ = observation.time_s;
    if (!first_alike_ || !same_pixels(frame.rgb, first_alike_->rgb)) {
      first_alike_ = frame;
      frozen_ = false;
      const std::optional<double> level = simulated_ ? std::nullopt : plain_level(frame.rgb);
      blind_ = level && (*level < kBlack || *level > kWhite);
    } else if (observation.airborne && frame.time_s - first_alike_->time_s > patience_s_) {
      // A video codec repeats a still scene exactly, so only a camera that has moved can be called frozen.
      // A simulated one without noise also repeats a plain wall.
      frozen_ |= visibly_apart(frame.X_WC, first_alike_->X_WC) && !(simulated_ && plain_level(frame.rgb));
    }
  }
  if (observation.time_s - newest_frame_seen_s_ > patience_s_ ||
      !is_recent(frame.time_s, observation.time_s, patience_s_ + kLongestCameraDelay_s)) {
    return "camera stale";
  }
  if (blind_) return "camera all black or white";
  if (frozen_) return "camera frozen";
  return std::nullopt;
}

}  // namespace whimbrel
