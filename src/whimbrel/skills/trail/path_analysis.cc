#include "whimbrel/skills/trail/path_analysis.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace whimbrel::trail {
namespace {

constexpr double kTrackStepM = 0.5;
constexpr size_t steps(double length_m) { return static_cast<size_t>(length_m / kTrackStepM); }
constexpr double kUTurnRad = radians(115);
constexpr int kMostLooks = 3;
constexpr double kRouteAheadM = 9;

Way way_of(const Sight& sight, int first_ring) {
  const Vec2 eye_W = sight.eye_W.head<2>();
  Way way{eye_W + sight.value(kOffset) * direction_of(sight.yaw_rad + sight.value(kHeading) + kPi / 2)};
  for (size_t ring = 0; ring < kRingsM.size(); ++ring)
    way.at(ring + 1) =
        eye_W + kRingsM.at(ring) * direction_of(sight.yaw_rad + sight.value(first_ring + ring));
  return way;
}

Vec2 nearest_on(const Vec2& from, const Vec2& to, const Vec2& point) {
  return from + (to - from) *
                    std::clamp((point - from).dot(to - from) / ((to - from).squaredNorm() + 1e-12), 0.0, 1.0);
}

}  // namespace

double bearing_along(const Way& way, const Vec2& from_W, double distance_m) {
  size_t leg = 0;
  while (leg + 2 < way.size() && ((way.at(leg + 1) - from_W).norm() < distance_m ||
                                  (way.at(leg + 1) - from_W).dot(way.at(leg + 2) - way.at(leg + 1)) < 0)) {
    ++leg;
  }
  const Vec2 along = (way.at(leg + 1) - way.at(leg)).normalized();
  const Vec2 aside = way.at(leg) - from_W - along * along.dot(way.at(leg) - from_W);
  return yaw_towards(aside + along * std::sqrt(std::max(distance_m * distance_m - aside.squaredNorm(), 1.0)));
}

void PathAnalysis::note_position(const Vec3& p_WB) {
  if (track_W_.empty() || (p_WB - track_W_.back()).head<2>().norm() >= kTrackStepM) track_W_.push_back(p_WB);
  // The nearest of the legs to come; a route that returns past this place later is not jumped to.
  const std::vector<Vec2>& route = goal_.route_W;
  const auto off_m = [&](size_t leg) {
    return (nearest_on(route[leg], route[leg + 1], p_WB.head<2>()) - p_WB.head<2>()).norm();
  };
  double ahead_m = 0;
  for (size_t leg = route_leg_ + 1; leg + 1 < route.size() && (ahead_m < 30 || track_W_.size() == 1); ++leg) {
    if (off_m(leg) < off_m(route_leg_) + (leg == route_leg_ + 1 ? 1e-6 : -2)) route_leg_ = leg;
    ahead_m += (route[leg + 1] - route[leg]).norm();
  }
}

// The route's own direction is used, not the direction to it, so a map that is a few metres out still serves.
double PathAnalysis::guide_rad(const Vec2& p_W) const {
  const std::vector<Vec2>& route = goal_.route_W;
  if (route.size() < 2) return yaw_towards(goal_.target_W - p_W);
  const Vec2 from_W = nearest_on(route[route_leg_], route[route_leg_ + 1], p_W);
  Vec2 to_W = from_W;
  double left_m = kRouteAheadM;
  for (size_t i = route_leg_ + 1; i < route.size() && left_m > 0; ++i) {
    const double step_m = std::min(left_m, (route[i] - to_W).norm());
    to_W += step_m * (route[i] - to_W).normalized();
    left_m -= step_m;
  }
  return yaw_towards(left_m > kRouteAheadM / 2 ? goal_.target_W - p_W : to_W - from_W);
}

double PathAnalysis::unsure_for_m() const {
  return kTrackStepM * static_cast<double>(track_W_.size() - std::min(sure_place_ + 1, track_W_.size()));
}

double PathAnalysis::onward_rad() const {
  const Vec2 now_W = track_W_.back().head<2>();
  if (track_W_.size() <= steps(1.5)) return guide_rad(now_W);
  return yaw_towards(now_W - track_W_[track_W_.size() - std::min(steps(4), track_W_.size())].head<2>());
}

bool PathAnalysis::prefers_left(const Way& left, const Way& right, const Vec2& p_W) const {
  const auto from_dead_ends_m = [&](const Way& way) {
    double nearest_m = 3;
    for (const Vec2& tried_W : dead_ends_W_) nearest_m = std::min(nearest_m, (tried_W - way.back()).norm());
    return nearest_m;
  };
  if (const double lead_m = from_dead_ends_m(left) - from_dead_ends_m(right); lead_m != 0) return lead_m > 0;
  return (left.back() - right.back()).dot(direction_of(guide_rad(p_W))) > 0;
}

std::optional<Way> PathAnalysis::choose(const Sight& sight, double least_belief) {
  if (sight.value(kOnTrail) < least_belief) return std::nullopt;
  const Vec2 eye_W = sight.eye_W.head<2>();
  const Way left = way_of(sight, kLeftmost);
  const Way right = way_of(sight, kRightmost);
  // Where there is no fork the two differ by error alone, and their mean leaves the map no say.
  const double sway = missed_side() != 0 ? 1 : std::clamp(3 * sight.value(kFork), 0.0, 1.0);
  const double left_share = 0.5 + (prefers_left(left, right, eye_W) ? 0.5 : -0.5) * sway;
  Way way;
  for (size_t i = 0; i < way.size(); ++i)
    way.at(i) = left_share * left.at(i) + (1 - left_share) * right.at(i);
  if (std::abs(wrap_angle(yaw_towards(way[2] - eye_W) - onward_rad())) > kUTurnRad) return std::nullopt;
  fork_signs_.resize(track_W_.size());
  fork_signs_.back() = std::max(fork_signs_.back(), sight.value(kFork));
  return way;
}

std::optional<size_t> PathAnalysis::likeliest_fork(size_t from, size_t to) const {
  std::optional<size_t> fork;
  double most = 0.5;
  for (size_t i = from; i < to && i + steps(4) < fork_signs_.size(); ++i) {
    const double signs = std::reduce(&fork_signs_[i], &fork_signs_[i + steps(4)]);
    if (signs > most) fork = i;
    most = std::max(most, signs);
  }
  return fork;
}

bool PathAnalysis::plan_retreat() {
  const auto back_from = [](size_t index, double length_m) {
    return index - std::min(index, steps(length_m));
  };
  const size_t sure = std::min(sure_place_, track_W_.size() - 1);
  const Vec2 sure_W = track_W_[sure].head<2>();
  losses_there_ = (sure_W - lost_at_W_).norm() < 12 ? losses_there_ + 1 : 1;
  lost_at_W_ = sure_W;
  if (track_W_.size() <= steps(2) || losses_there_ > kMostLooks) return false;
  retreat_to_ = back_from(sure, losses_there_ * 1.5);
  const std::optional<size_t> fork =
      losses_there_ == 2 ? likeliest_fork(back_from(sure, 50), back_from(sure, 18)) : std::nullopt;
  if (fork && ++returns_to_forks_ <= kMostLooks) {
    for (size_t i = *fork; i <= sure; ++i) dead_ends_W_.emplace_back(track_W_[i].head<2>());
    retreat_to_ = back_from(*fork, 4);
    route_leg_ -= std::min<size_t>(route_leg_, 8);
  }
  sure_place_ = retreat_to_;
  return true;
}

double PathAnalysis::missed_side() const {
  const Vec2 p_W = track_W_.back().head<2>();
  if (std::ranges::none_of(dead_ends_W_, [&](const Vec2& tried_W) { return (tried_W - p_W).norm() < 2; }))
    return 0;
  const Vec2 wrong_W = dead_ends_W_.back() - p_W;
  return std::sin(guide_rad(p_W) - yaw_towards(wrong_W)) > 0 ? 1 : -1;
}

std::optional<Vec3> PathAnalysis::retreat_point(const Vec3& p_WB) {
  const auto away_m = [&] { return (track_W_.back() - p_WB).head<2>().norm(); };
  while (track_W_.size() > retreat_to_ + 1 && away_m() < 1.2) track_W_.pop_back();
  return away_m() > kTrackStepM ? std::optional(track_W_.back()) : std::nullopt;
}

}  // namespace whimbrel::trail
