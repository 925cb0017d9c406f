#include "whimbrel/skills/stairs/scan_matcher.h"

#include <algorithm>
#include <numeric>

namespace whimbrel::stairs {
namespace {

constexpr Eigen::Index kYaw = 2;
constexpr Eigen::Index kHeight = 3;
constexpr Eigen::Index kYawCreep = 4;
constexpr Eigen::Index kPoseStates = 5;
constexpr size_t kMostLandmarks = 48;

// The drift that it allows for, as variances.
constexpr double kLevelPerS = 0.025 * 0.025;
constexpr double kLevelPerM = 0.04 * 0.04;
constexpr double kYawPerS = 0.004 * 0.004;
constexpr double kYawCreepAtFirst = 0.002 * 0.002;
constexpr double kYawCreepPerS = 0.0005 * 0.0005;
constexpr double kHeightShare = 0.3;

constexpr double kFarthestM = 11;
constexpr double kGateDeviations = 2.5;
constexpr double kWidestGateM = 0.2;
constexpr double kBeyondSeenM = 2;
constexpr double kLeastIncidence = 0.25;  // Its cosine.
constexpr double kSpotLifeS = 4;
constexpr double kOnLineM = 0.025;
constexpr int kFewestSpots = 4;

Vec2 left_of(const Vec2& v) { return {-v.y(), v.x()}; }

}  // namespace

ScanMatcher::ScanMatcher()
    : state_(Eigen::VectorXd::Zero(kPoseStates)),
      covariance_(Eigen::MatrixXd::Zero(kPoseStates, kPoseStates)) {}

Pose ScanMatcher::map_from_estimate() const {
  if (!origin_W_) return {};
  const Quat q_MW = from_roll_pitch_yaw(0, 0, state_[kYaw]);
  return {Vec3(state_[0], state_[1], origin_W_->z() + state_[kHeight]) - q_MW * *origin_W_, q_MW};
}

void ScanMatcher::match(const Sweep& sweep_W) {
  predict(sweep_W);
  for (const Segment& segment : long_segments(sweep_W)) {
    const double distance_m = (segment.middle - sweep_W.origin).norm();
    const double upright = std::abs(segment.span.normalized().z());
    if (distance_m > kFarthestM) continue;
    const Vec3 p_M = map_from_estimate() * segment.middle;
    const double deviation_m = 0.015 + 0.007 * distance_m;
    if (upright > 0.96 && !correct(true, p_M, deviation_m)) add_spot(p_M);
    if (upright < 0.03 && !correct(false, p_M, deviation_m)) {
      add({.seen_M = Eigen::AlignedBox3d(p_M)}, Eigen::VectorXd::Constant(1, p_M.z()),
          Eigen::RowVectorXd::Unit(kPoseStates, kHeight), Eigen::VectorXd::Constant(1, deviation_m));
    }
  }
}

void ScanMatcher::predict(const Sweep& sweep_W) {
  if (origin_W_) {
    const Vec3 step_M = from_roll_pitch_yaw(0, 0, state_[kYaw]) * (sweep_W.origin - *origin_W_);
    const double step_s = std::abs(sweep_W.time_s - time_s_);
    const Vec2 by_yaw = left_of(step_M.head<2>());
    state_.head<2>() += step_M.head<2>();
    for (int axis = 0; axis < 2; ++axis) {
      covariance_.row(axis) += by_yaw[axis] * covariance_.row(kYaw);
      covariance_.col(axis) += by_yaw[axis] * covariance_.col(kYaw);
    }
    state_[kYaw] += step_s * state_[kYawCreep];
    covariance_.row(kYaw) += step_s * covariance_.row(kYawCreep);
    covariance_.col(kYaw) += step_s * covariance_.col(kYawCreep);
    covariance_(kYawCreep, kYawCreep) += kYawCreepPerS * step_s;
    const double level = kLevelPerS * step_s + kLevelPerM * step_M.norm();
    covariance_.diagonal().head<4>() +=
        Eigen::Vector4d(level, level, kYawPerS * step_s, kHeightShare * level);
  } else {
    state_.head<2>() = sweep_W.origin.head<2>();
    covariance_(kYawCreep, kYawCreep) = kYawCreepAtFirst;
  }
  origin_W_ = sweep_W.origin;
  time_s_ = sweep_W.time_s;
}

std::optional<ScanMatcher::Misfit> ScanMatcher::misfit(const Landmark& landmark, const Vec3& p_M) const {
  if (landmark.seen_M.exteriorDistance(p_M) > kBeyondSeenM) return std::nullopt;
  const Eigen::Index own = landmark.state;
  if (!landmark.is_wall) return Misfit{p_M.z() - state_[own], {{kHeight, 1}, {own, -1}}};
  const Vec2 normal = direction_of(state_[own]);
  const Vec2 beam = p_M.head<2>() - state_.head<2>();
  const Vec2 from_anchor = p_M.head<2>() - landmark.anchor_M;
  if (-normal.dot(beam) < kLeastIncidence * beam.norm()) return std::nullopt;
  return Misfit{normal.dot(from_anchor) - state_[own + 1],
                {{0, normal.x()},
                 {1, normal.y()},
                 {kYaw, normal.dot(left_of(beam))},
                 {own, left_of(normal).dot(from_anchor)},
                 {own + 1, -1}}};
}

bool ScanMatcher::correct(bool is_wall, const Vec3& p_M, double deviation_m) {
  Landmark* matched = nullptr;
  Misfit best{kWidestGateM};
  double best_variance = 0;
  for (Landmark& landmark : landmarks_) {
    const auto found = landmark.is_wall == is_wall ? misfit(landmark, p_M) : std::nullopt;
    if (!found || std::abs(found->distance_m) >= std::abs(best.distance_m)) continue;
    double variance = deviation_m * deviation_m;
    for (const auto& [row, row_slope] : found->slopes) {
      for (const auto& [column, slope] : found->slopes)
        variance += row_slope * slope * covariance_(row, column);
    }
    if (std::abs(found->distance_m) > kGateDeviations * std::sqrt(variance)) continue;
    matched = &landmark;
    best = *found;
    best_variance = variance;
  }
  if (matched == nullptr) return false;
  Eigen::VectorXd spread = Eigen::VectorXd::Zero(state_.size());
  for (const auto& [index, slope] : best.slopes) spread += slope * covariance_.col(index);
  state_ -= best.distance_m / best_variance * spread;
  for (Eigen::Index i = 0; i < state_.size(); ++i) covariance_.col(i) -= spread[i] / best_variance * spread;
  matched->seen_M.extend(p_M);
  matched->seen_s = time_s_;
  return true;
}

void ScanMatcher::add_spot(const Vec3& p_M) {
  const auto offset = [&](const Spot& spot) -> Vec2 { return (spot.p_M - p_M).head<2>(); };
  std::erase_if(spots_, [&](const Spot& spot) {
    return spot.time_s < time_s_ - kSpotLifeS || offset(spot).norm() < 0.08;
  });
  spots_.push_back({p_M, time_s_});
  const Vec2 beam = p_M.head<2>() - state_.head<2>();
  for (const Spot& other : spots_) {
    const double length_m = offset(other).norm();
    if (length_m < 0.6 || length_m > std::max(3.0, 0.7 * beam.norm())) continue;
    const Vec2 along = offset(other) / length_m;
    const Vec2 normal = left_of(along) * (left_of(along).dot(beam) < 0 ? 1 : -1);
    const auto on_line = [&](const Spot& spot) {
      return std::abs(normal.dot(offset(spot))) < kOnLineM &&
             std::abs(along.dot(offset(spot)) - length_m / 2) < length_m / 2 + 0.01;
    };
    if (-normal.dot(beam) < kLeastIncidence * beam.norm() ||
        std::ranges::count_if(spots_, on_line) < kFewestSpots)
      continue;
    const Vec2 anchor_M = p_M.head<2>() + offset(other) / 2;
    Eigen::Matrix<double, 2, kPoseStates> by_pose;
    by_pose << 0, 0, 1, 0, 0, normal.x(), normal.y(), normal.dot(left_of(anchor_M - state_.head<2>())), 0, 0;
    add({.is_wall = true, .anchor_M = anchor_M, .seen_M = Eigen::AlignedBox3d(p_M).extend(other.p_M)},
        Vec2(yaw_towards(normal), 0), by_pose, Vec2(0.05 / length_m, 0.03));
    std::erase_if(spots_, on_line);
    return;
  }
}

// A new landmark shares the errors of the pose that it was seen from.
void ScanMatcher::add(Landmark landmark, const Eigen::VectorXd& values, const Eigen::MatrixXd& by_pose,
                      const Eigen::VectorXd& deviations) {
  if (landmarks_.size() == kMostLandmarks) drop_stalest();
  const Eigen::Index old = landmark.state = state_.size();
  const Eigen::Index count = values.size();
  const Eigen::MatrixXd shared = by_pose.lazyProduct(covariance_.topRows(kPoseStates));
  state_.conservativeResize(old + count);
  state_.tail(count) = values;
  covariance_.conservativeResize(old + count, old + count);
  covariance_.bottomLeftCorner(count, old) = shared;
  covariance_.topRightCorner(old, count) = shared.transpose();
  covariance_.bottomRightCorner(count, count) = shared.leftCols(kPoseStates).lazyProduct(by_pose.transpose());
  covariance_.diagonal().tail(count) += deviations.cwiseAbs2();
  landmark.seen_s = time_s_;
  landmarks_.push_back(landmark);
}

void ScanMatcher::drop_stalest() {
  const auto stalest = std::ranges::min_element(landmarks_, {}, &Landmark::seen_s);
  const Eigen::Index count = stalest->is_wall ? 2 : 1;
  std::vector<Eigen::Index> kept(state_.size());
  std::iota(kept.begin(), kept.end(), 0);
  kept.erase(kept.begin() + stalest->state, kept.begin() + stalest->state + count);
  state_ = state_(kept).eval();
  covariance_ = covariance_(kept, kept).eval();
  for (auto later = landmarks_.erase(stalest); later != landmarks_.end(); ++later) later->state -= count;
}

}  // namespace whimbrel::stairs
