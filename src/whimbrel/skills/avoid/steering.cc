#include "whimbrel/skills/avoid/steering.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace whimbrel::avoid {
namespace {

constexpr double kTooRisky = 0.35;
// Around a target that lies in an object there is no gap to find, and a box's corner to meet.
constexpr double kAroundTarget_m = 2.5;
constexpr double kTooCloseInVain = 0.25;
constexpr double kCreep_m_s = 0.4;
constexpr double kSample_m = 0.125;

// Wherever the target is out of the grid, the path goes on in a straight line.
constexpr double kSidewaysLater = 0.3;

constexpr float kNoWay = std::numeric_limits<float>::infinity();

// The steps by which a cost spreads.
constexpr std::array<std::array<int, 3>, 8> kIntoSlab = {
    {{-1, 0, 0}, {1, 0, 0}, {-1, -1, 0}, {-1, 1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 0, -1}, {-1, 0, 1}}};
constexpr std::array<std::array<int, 3>, 4> kWithinSlab = {{{0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}}};

}  // namespace

Steering::Steering(const Hazards& hazards, const Corridor& corridor, bool stuck)
    : hazards_(hazards),
      grid_(hazards.grid()),
      target_R_(corridor.target_R()),
      cost_per_m_(grid_.size(), kNoWay),
      cost_to_go_(grid_.size(), kNoWay) {
  for (int x = 0; x < grid_.count.x(); ++x) {
    const double cruise_m = corridor.cruise_m(grid_.at(0, x));
    for (int y = 0; y < grid_.count.y(); ++y) {
      for (int z = 0; z < grid_.count.z(); ++z) {
        const int node = grid_.index(x, y, z);
        const double touch = hazards.touch()[node];
        const double off_line =
            0.04 * std::pow(grid_.at(1, y), 2) + 0.25 * std::abs(grid_.at(2, z) - cruise_m);
        const double risk = touch * (3 + (stuck ? 300 : 40) * touch);
        cost_per_m_[node] = static_cast<float>(1 + off_line + 4 * hazards.closeness()[node] + risk);
      }
    }
  }
  spread_from_target(corridor);
}

bool Steering::relax(int x, std::span<const std::array<int, 3>> steps) {
  const int first = grid_.index(x, 0, 0);
  const auto slab_of = [&](std::vector<float>& values, int from) {
    return Eigen::ArrayXf::Map(&values[from], grid_.slab - grid_.row);
  };
  least_ = slab_of(cost_to_go_, first);
  for (const auto& [ahead, left, up] : steps) {
    const int from = grid_.index(x - ahead, -left, -up);
    const auto half_m =
        static_cast<float>((grid_.step_m * Eigen::Array3d(ahead, left, up)).matrix().norm() / 2);
    least_ = least_.min(slab_of(cost_to_go_, from) +
                        half_m * (slab_of(cost_per_m_, from) + slab_of(cost_per_m_, first)));
  }
  const bool lowered = (least_ < slab_of(cost_to_go_, first)).any();
  slab_of(cost_to_go_, first) = least_;
  return lowered;
}

// Bellman and Ford's algorithm, a slab of one x at a time. Paths seldom turn back, so few are visited often.
void Steering::spread_from_target(const Corridor& corridor) {
  const Vec3 end_R = grid_.clamped(target_R_);
  const bool target_beyond = end_R.x() < target_R_.x();
  const auto [first_x, end_x] = grid_.between(0, end_R.x() - 0.2, end_R.x() + 0.2);
  for (int x = first_x; x < end_x; ++x) {
    for (int y = 0; y < grid_.count.y(); ++y) {
      for (int z = 0; z < grid_.count.z(); ++z) {
        const Vec3 node_R(grid_.at(0, x), grid_.at(1, y), grid_.at(2, z));
        const double left_m = (node_R - Vec3(end_R.x(), 0, corridor.cruise_m(end_R.x()))).norm();
        if (target_beyond || (node_R - end_R).norm() < 0.3)
          cost_to_go_[grid_.index(x, y, z)] =
              static_cast<float>(target_beyond ? kSidewaysLater * left_m : left_m);
      }
    }
  }
  std::vector<uint8_t> due(grid_.count.x(), 1);
  for (int x = grid_.count.x() - 1; x >= 0; --x) {
    if (std::exchange(due[x], 0) == 0) continue;
    bool changed = relax(x, kIntoSlab);
    while (relax(x, kWithinSlab)) changed = true;
    if (!changed) continue;
    if (x > 0) due[x - 1] = 1;
    if (x + 1 < grid_.count.x()) {
      due[x + 1] = 1;
      x += 2;
    }
  }
}

double Steering::leg_cost(const Vec3& from_R, const Vec3& to_R) const {
  const double length_m = (to_R - from_R).norm();
  const int samples = 1 + static_cast<int>(length_m / (2 * kSample_m));
  double sum = 0;
  for (int i = 0; i < samples; ++i)
    sum += grid_.interpolate(cost_per_m_, from_R + (to_R - from_R) * ((i + 0.5) / samples));
  return sum * length_m / samples + grid_.interpolate(cost_to_go_, to_R);
}

Vec3 Steering::aim_R(const Vec3& p_R, const Vec3& velocity_R, double yaw_rad) const {
  const double speed_m_s = velocity_R.head<2>().norm();
  const double leg_m = std::min(0.7 + 0.45 * speed_m_s, 2.5);
  const Vec2 facing_R = direction_of(yaw_rad);
  Vec3 best_R = p_R;
  double least = std::numeric_limits<double>::max();
  const auto consider = [&](const Vec3& wish_R, double discount = 0) {
    const Vec3 end_R = grid_.clamped(wish_R);
    if (discount == 0 && (end_R - p_R).norm() < 0.2) return;
    const Vec3 along_R = (end_R - p_R).normalized();
    const double cost = leg_cost(p_R, end_R) + 0.5 * (velocity_R.norm() - velocity_R.dot(along_R)) +
                        0.3 * (1 - facing_R.dot(along_R.head<2>())) - discount;
    if (cost < least) std::tie(least, best_R) = std::pair(cost, end_R);
  };
  if ((target_R_ - p_R).norm() < leg_m + 1) consider(target_R_, 0.5);
  const auto [first_z, end_z] = grid_.between(2, grid_.clamped(p_R).z() - 0.6, grid_.clamped(p_R).z() + 0.9);
  for (int z = first_z; z < end_z; ++z) {
    consider({p_R.x(), p_R.y(), grid_.at(2, z)});
    for (int angle_deg = -180; angle_deg < 180; angle_deg += angle_deg >= -60 && angle_deg < 60 ? 4 : 15) {
      const Vec2 end_R = p_R.head<2>() + leg_m * direction_of(radians(angle_deg));
      consider({end_R.x(), end_R.y(), grid_.at(2, z)});
    }
  }
  return best_R;
}

double Steering::safe_speed_m_s(const Vec3& p_R, const Vec3& direction_R, double within_m,
                                double cruise_m_s) const {
  const double closeness_here = grid_.interpolate(hazards_.closeness(), p_R);
  const double stop_m = cruise_m_s * (kBraking.reaction_s + cruise_m_s / (2 * kBraking.m_s2));
  const bool in_vain =
      (target_R_ - p_R).norm() < kAroundTarget_m && grid_.interpolate(hazards_.touch(), target_R_) > 0.9;
  double speed_m_s = cruise_m_s;
  for (int i = 0; i * kSample_m < std::min(stop_m, within_m); ++i) {
    const Vec3 point_R = p_R + (i + 1) * kSample_m * direction_R;
    const double touch = grid_.interpolate(hazards_.touch(), point_R);
    const double closeness = grid_.interpolate(hazards_.closeness(), point_R);
    double pass_m_s = std::max(kCreep_m_s, cruise_m_s * std::min(1 - touch / kTooRisky, 1.15 - closeness));
    const bool too_near = touch > kTooRisky || (in_vain && closeness > kTooCloseInVain);
    // One that finds itself too near must still be able to leave.
    if (too_near && closeness > closeness_here) pass_m_s = 0;
    speed_m_s = std::min(speed_m_s, kBraking.speed_within(i * kSample_m, pass_m_s));
  }
  return speed_m_s;
}

}  // namespace whimbrel::avoid
