#include "whimbrel/skills/stairs/sweep.h"

#include <algorithm>
#include <span>

namespace whimbrel::stairs {
namespace {

constexpr size_t kRemembered = 8;
constexpr double kFarthestM = 12;
constexpr double kSamePoseS = 0.002;
constexpr double kShortestSegmentM = 0.7;
constexpr double kWidestGapM = 0.4;
constexpr double kRoughnessM = 0.07;
constexpr size_t kFewestPoints = 8;

Quat turn_by(const Vec3& rotation_vector) {
  return Quat(Eigen::AngleAxisd(rotation_vector.norm(), rotation_vector.normalized()));
}

Vec3 mean_of(std::span<const Vec3> points) {
  Vec3 sum = Vec3::Zero();
  for (const Vec3& point : points) sum += point;
  return sum / static_cast<double>(points.size());
}

// Splits at the point farthest from the chord until what is left is straight.
void add_segments(std::span<const Vec3> run, std::vector<Segment>& segments) {
  for (std::vector parts{run}; !parts.empty();) {
    const std::span<const Vec3> part = parts.back();
    parts.pop_back();
    if (part.size() < kFewestPoints) continue;
    const Vec3 chord = part.back() - part.front();
    const Vec3 along = chord.normalized();
    const auto offset = [&](const Vec3& point) { return (point - part.front()).cross(along).squaredNorm(); };
    const auto farthest = std::ranges::max_element(part.subspan(1, part.size() - 2), {}, offset);
    if (offset(*farthest) > kRoughnessM * kRoughnessM) {
      parts.emplace_back(part.begin(), farthest + 1);
      parts.emplace_back(farthest, part.end());
    } else if (chord.norm() >= kShortestSegmentM) {
      const auto inner = part.subspan(1, part.size() - 2);  // The ends may belong to a corner.
      const size_t half = inner.size() / 2;
      segments.push_back(
          {mean_of(inner),
           chord.norm() * (mean_of(inner.subspan(half)) - mean_of(inner.first(half))).normalized()});
    }
  }
}

}  // namespace

void Sweep::move_by(const Pose& X_NO) {
  const Eigen::Matrix3d R_NO = X_NO.rotation.toRotationMatrix();
  origin = X_NO * origin;
  heading = R_NO.topLeftCorner<2, 2>() * heading;
  for (Vec3& point : points) point = R_NO * point + X_NO.position;
}

void Deskewer::remember(const Estimate& estimate) {
  while (!estimates_.empty() && estimates_.back().time_s >= estimate.time_s) estimates_.pop_back();
  estimates_.push_back(estimate);
  if (estimates_.size() > kRemembered) estimates_.pop_front();
}

// Estimates come only with each decision, so the rates at both ends shape the turn between two of them.
Pose Deskewer::pose_at(double time_s) const {
  const auto carried = [&](const Estimate& from) {
    const double ahead_s = time_s - from.time_s;
    return Pose{from.X_WB.position + ahead_s * from.velocity_W,
                from.X_WB.rotation * turn_by(ahead_s * from.angular_velocity_B)};
  };
  const auto after = std::ranges::upper_bound(estimates_, time_s, {}, &Estimate::time_s);
  if (after == estimates_.begin()) return carried(*after);
  const Estimate& before = *std::prev(after);
  if (after == estimates_.end()) return carried(before);
  const double share = (time_s - before.time_s) / (after->time_s - before.time_s);
  return interpolate(carried(before), carried(*after), share * share * (3 - 2 * share));
}

Sweep Deskewer::place(const Scan& scan, double own_radius_m) const {
  Sweep sweep{scan.time_s, scan.X_WB.position, direction_of(yaw_of(scan.X_WB.rotation))};
  sweep.points.reserve(scan.beams.size());
  const Pose X_BL = pose_at(scan.time_s).inverse() * scan.X_WB;
  Pose X_WL;
  double posed_age_s = 1e9;
  for (const Scan::Beam& beam : scan.beams) {
    const bool usable = beam.distance_m > own_radius_m && beam.distance_m < kFarthestM;
    if (!usable) continue;
    if (std::abs(beam.age_s - posed_age_s) > kSamePoseS) {
      posed_age_s = beam.age_s - kSamePoseS / 2;
      X_WL = pose_at(scan.time_s - posed_age_s) * X_BL;
    }
    sweep.points.push_back(X_WL * (beam.distance_m * beam.direction_B()));
  }
  return sweep;
}

std::vector<Segment> long_segments(const Sweep& sweep) {
  std::vector<Segment> segments;
  const std::span<const Vec3> points = sweep.points;
  for (size_t first = 0, next = 1; next <= points.size(); ++next) {
    if (next < points.size() && (points[next] - points[next - 1]).norm() < kWidestGapM) continue;
    add_segments(points.subspan(first, next - first), segments);
    first = next;
  }
  return segments;
}

}  // namespace whimbrel::stairs
