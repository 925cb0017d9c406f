#include "whimbrel/skills/avoid/ranging.h"

#include <algorithm>
#include <cmath>

#include "whimbrel/skills/avoid/fit.h"

namespace whimbrel::avoid {
namespace {

// Half of all objects stand on the floor, the rest are anywhere above it, and none is below it.
double floor_likelihood(double above_m, double range_m, bool bottom_seen) {
  const double deviation_m = 0.07 + 0.014 * range_m;
  const double raised = std::erfc(-above_m / (deviation_m * std::numbers::sqrt2)) / 2 / 2.5;
  const double standing =
      std::exp(-std::pow(above_m / deviation_m, 2) / 2) / (deviation_m * std::sqrt(2 * kPi));
  return 0.002 + raised + (bottom_seen ? standing : 0);
}

}  // namespace

Box Solid::seen_by(const Camera& camera) const {
  static const auto kDirections = [] {
    std::array<Vec2, 12> directions;
    for (int i = 0; i < std::ssize(directions); ++i) directions[i] = direction_of(radians(30 * i));
    return directions;
  }();
  const Pose X_CR = camera.X_RC.inverse();
  const Vec3 height_C = X_CR.rotation * Vec3(0, 0, top_m - bottom_m);
  Eigen::AlignedBox2d pixels;
  for (const Vec2& along : kDirections) {
    const Vec2 rim_R = centre_R + reach_m(along) * along;
    const Vec3 low_C = X_CR * Vec3(rim_R.x(), rim_R.y(), bottom_m);
    for (const Vec3& p_C : {low_C, Vec3(low_C + height_C)}) {
      if (p_C.x() > 0.05) pixels.extend(camera.lens.project(p_C));
    }
  }
  if (pixels.isEmpty()) return {};
  const Eigen::AlignedBox2f box = pixels.cast<float>();
  return {box.min().x(), box.min().y(), box.max().x(), box.max().y()};
}

Placement place(std::span<const View> views, double floor_m, const std::optional<Solid>& earlier) {
  Fit fit(views.back(), earlier);
  for (int round = 0; round < 3; ++round) fit.improve(views);

  const auto ever_seen = [&](Side side) {
    return std::ranges::any_of(views, [&](const View& view) { return !view.cut[side]; });
  };
  Placement placement{.top_seen = ever_seen(kTop)};
  const double deviation = fit.nearness_deviation();
  const double nearest = std::min(fit.nearness() + 3 * deviation, Fit::kMostNearness);
  const double span = std::log(nearest / std::max(fit.nearness() - 3 * deviation, Fit::kLeastNearness));
  const int count = std::max(7, static_cast<int>(span / 0.08));
  double total = 0;
  for (int i = 0; i < count; ++i) {
    const double nearness = nearest * std::exp(-span * (i + 0.5) / count);
    const Solid solid = fit.solid_at(nearness);
    const double chance = nearness * std::exp(-std::pow((nearness - fit.nearness()) / deviation, 2) / 2) *
                          floor_likelihood(solid.bottom_m - floor_m, 1 / nearness, ever_seen(kBottom));
    placement.guesses.push_back({solid, chance});
    total += chance;
  }
  for (Placement::Guess& guess : placement.guesses) guess.chance /= total;

  const auto range_at = [&](double share) {
    int i = 0;
    for (; i + 1 < count && share > placement.guesses[i].chance; ++i) share -= placement.guesses[i].chance;
    return std::exp(span * (i + share / placement.guesses[i].chance) / count) / nearest;
  };
  placement.range_m = range_at(0.5);
  placement.deviation_m = (range_at(0.84) - range_at(0.16)) / 2;
  placement.likeliest = fit.solid_at(1 / placement.range_m);
  std::erase_if(placement.guesses, [](const Placement::Guess& guess) { return guess.chance < 0.002; });
  return placement;
}

}  // namespace whimbrel::avoid
