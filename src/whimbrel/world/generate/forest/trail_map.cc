#include "whimbrel/world/generate/forest/trail_map.h"

#include <algorithm>

namespace whimbrel {

const Trail::Station& Trail::at(int station) const { return stations[std::clamp(station, 0, last())]; }

Trail::Nearest Trail::nearest(const Vec2& point_W) const {
  Nearest best;
  const auto visit = [&](int station) {
    const double distance_m = (stations[station].point_W.head<2>() - point_W).norm();
    if (distance_m < best.distance_m) best = {station, distance_m};
    return distance_m;
  };
  for (int station = 0; station <= last(); station += 32) visit(station);
  // Each step comes at most its own length nearer, so most stations can be skipped.
  for (int station = 0; station <= last();) {
    const double distance_m = visit(station);
    station += 1 + steps(distance_m - best.distance_m);
  }
  const Vec2 along = (spot(best.station + 1) - spot(best.station - 1)).normalized();
  const Vec2 offset = point_W - spot(best.station);
  best.distance_m = (offset - along * std::clamp(offset.dot(along), -kStepM / 2, kStepM / 2)).norm();
  return best;
}

TrailMap::Nearest TrailMap::nearest(const Vec2& point_W) const {
  Nearest best;
  for (const Trail& trail : trails) {
    const Trail::Nearest found = trail.nearest(point_W);
    const Trail::Station& station = trail.at(found.station);
    if (best.station == nullptr ||
        found.distance_m - station.width_m / 2 < best.distance_m - best.station->width_m / 2) {
      best = {&station, found.distance_m};
    }
  }
  return best;
}

}  // namespace whimbrel
