#include "whimbrel/skills/avoid/corridor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "whimbrel/skills/route.h"

namespace whimbrel::avoid {
namespace {

constexpr double kLeastStep_m = 0.1;  // A sudden rise of more than this is a thing on the floor.
constexpr double kLeastAbove_m = 0.45;

}  // namespace

Corridor::Corridor(const Observation& first, const Goal& goal, const Options& options)
    : options_(options),
      X_WR_(route_frame(first.estimate->X_WB, goal.target_W)),
      start_R_(X_WR_.inverse() * first.estimate->X_WB.position),
      target_m_(goal.target_height_m) {
  if (start_R_.z() < 0.3) floor_m_ = start_R_.z() - options.launch_height_m;
}

void Corridor::update(const Observation& observation) {
  const std::optional<Range>& range = observation.range_down;
  if (range && std::exchange(range_time_s_, range->time_s) == range->time_s) return;
  below_m_.reset();
  if (!range || range->distance_m <= 0 || range->distance_m >= range->max_distance_m) return;
  below_m_ = (range->X_WB * Vec3(0, 0, -range->distance_m)).z();
  if (!first_floor_m_) first_floor_m_ = floor_m_ = *below_m_;
  if (*below_m_ < floor_m_ + kLeastStep_m) floor_m_ += 0.5 * std::max(*below_m_ - floor_m_, -0.2);
}

double Corridor::cruise_m(double x_m) const {
  // The start's height is kept above the floor, so that neither drift nor a slope brings the floor nearer.
  const double level_m = std::max(start_R_.z() + floor_m_ - first_floor_m_.value_or(floor_m_),
                                  std::min(start_R_.z(), floor_m_ + options_.lowest_m));
  if (!target_m_) return level_m;
  return std::lerp(*target_m_, level_m, std::clamp(x_m / std::min(start_R_.x(), -0.1), 0.0, 1.0));
}

Eigen::AlignedBox3d Corridor::bounds_R() const {
  const auto [least_m, most_m] = std::minmax({cruise_m(start_R_.x()), cruise_m(0)});
  // A floor that is only assumed is not gone down to.
  double low_m = first_floor_m_ ? std::min(floor_m_ + options_.lowest_m, least_m) : least_m;
  const double high_m = std::max(floor_m_ + options_.highest_m, most_m);
  if (below_m_) low_m = std::clamp(*below_m_ + kLeastAbove_m, low_m, high_m);
  return {Vec3(start_R_.x() - 0.5, -options_.lane_m, low_m), Vec3(0.5, options_.lane_m, high_m)};
}

}  // namespace whimbrel::avoid
