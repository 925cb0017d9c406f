#include "whimbrel/lab/trail/labels.h"

#include <algorithm>
#include <cmath>

namespace whimbrel::trail {
namespace {

// One route as it leads on from beside the camera.
struct Onward {
  const Trail* route;
  Trail::Nearest nearest;
  int step = 1;  // Or -1, for a camera that faces back along it.
  std::array<double, kRingsM.size()> bearings_rad{};

  int ahead(double distance_m) const { return nearest.station + step * Trail::steps(distance_m); }
  double heading_rad() const { return route->yaw_rad(ahead(0), ahead(3)); }
  double left_m() const {
    return Trail::kStepM * (step > 0 ? route->last() - nearest.station : nearest.station);
  }
};

Onward follow(const Trail& route, const Vec2& eye_W, double yaw_rad) {
  Onward onward{&route, route.nearest(eye_W)};
  const int here = onward.nearest.station;
  if (std::cos(route.yaw_rad(here - 3, here + 3) - yaw_rad) < 0) onward.step = -1;
  int station = here;
  for (size_t ring = 0; ring < kRingsM.size(); ++ring) {
    const auto distance_m = [&](int at) { return (route.spot(at) - eye_W).norm(); };
    while (station >= 0 && station <= route.last() && distance_m(station) < kRingsM.at(ring))
      station += onward.step;
    const int inner = station - onward.step;
    const double share =
        (kRingsM.at(ring) - distance_m(inner)) / (distance_m(station) - distance_m(inner) + 1e-9);
    const Vec2 point_W =
        route.spot(inner) + std::clamp(share, 0.0, 1.0) * (route.spot(station) - route.spot(inner));
    onward.bearings_rad.at(ring) = wrap_angle(yaw_towards(point_W - eye_W) - yaw_rad);
  }
  return onward;
}

double fade(double value, double whole_until, double none_from) {
  return std::clamp((none_from - value) / (none_from - whole_until), 0.0, 1.0);
}

// One that is about to leave the view, or is only just coming into it, counts neither way.
void label_crossings(const Onward& onward, Values& values) {
  values[kBranch] = values[kLog] = 0;
  for (int i = -1; i <= Trail::steps(8); ++i) {
    const Trail::Station& station = onward.route->at(onward.nearest.station + i * onward.step);
    const bool log = station.hurdle_m > 0;
    if (!log && !std::isfinite(station.headroom_m)) continue;
    values.at(log ? kLog : kBranch).reset();
    if (i < Trail::steps(1.5) || i > Trail::steps(5.5)) continue;
    values.at(log ? kLog : kBranch) = 1;
    values.at(log ? kHurdle : kHeadroom) = log ? station.hurdle_m : station.headroom_m;
  }
}

}  // namespace

Labeller::Labeller(const TrailMap& map) : routes_{map.main()} {
  for (const Trail& branch : map.branches()) {
    Trail& route = routes_.emplace_back(map.main());
    route.stations.resize(branch.fork);
    route.stations.insert(route.stations.end(), branch.stations.begin(), branch.stations.end());
  }
}

Labeller::Labels Labeller::label(const Vec3& eye_W, double yaw_rad, double height_m) const {
  std::vector<Onward> ways;
  ways.reserve(routes_.size());
  for (const Trail& route : routes_) ways.push_back(follow(route, eye_W.head<2>(), yaw_rad));
  const Onward own = std::ranges::min(ways, {}, [](const Onward& way) { return way.nearest.distance_m; });
  // Just past a fork, the other way is still open.
  std::erase_if(ways, [&](const Onward& way) {
    return way.nearest.distance_m > own.nearest.distance_m + 1 || way.step != own.step;
  });
  const auto [rightmost, leftmost] =
      std::ranges::minmax(ways, {}, [](const Onward& way) { return way.bearings_rad.back(); });

  const double heading_rad = own.left_m() > 0 ? wrap_angle(own.heading_rad() - yaw_rad) : 0;
  Labels labels{std::abs(heading_rad) <= kClassStepRad / 2 ? kCentre : heading_rad > 0 ? kLeft : kRight};
  Values& values = labels.values;
  const double half_width_m = own.route->at(own.nearest.station).width_m / 2;
  const double in_view_rad =
      std::min(std::abs(leftmost.bearings_rad[1]), std::abs(rightmost.bearings_rad[1]));
  values[kOnTrail] =
      fade(own.nearest.distance_m - half_width_m, 1.2, 2.2) *
      fade(std::max(in_view_rad, std::abs(heading_rad) - radians(10)), radians(48), radians(68)) *
      (1 - fade(own.left_m(), 2, 4));
  values[kHeight] = height_m;
  if (*values[kOnTrail] < 0.2) return labels;

  values[kHeading] = heading_rad;
  values[kOffset] = (own.route->spot(own.nearest.station) - eye_W.head<2>())
                        .dot(direction_of(yaw_rad + heading_rad + kPi / 2));
  values[kFork] =
      1 - fade(leftmost.bearings_rad.back() - rightmost.bearings_rad.back(), radians(3), radians(15));
  for (size_t ring = 0; ring < kRingsM.size(); ++ring) {
    values.at(kLeftmost + ring) = leftmost.bearings_rad.at(ring);
    values.at(kRightmost + ring) = rightmost.bearings_rad.at(ring);
  }
  values[kSlope] = (own.route->at(own.ahead(3)).point_W.z() - own.route->at(own.ahead(0)).point_W.z()) / 3;
  label_crossings(own, values);
  return labels;
}

}  // namespace whimbrel::trail
