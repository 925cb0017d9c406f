#include "whimbrel/world/generate/forest/trail_map.h"

#include <algorithm>

namespace whimbrel {
namespace {

constexpr double kWiderThanAnyM = 20;

struct Search {
  const Trail& trail;
  Vec2 point_W;
  int station = 0;
  double least_m2 = std::numeric_limits<double>::infinity();

  double squared_m2(int at) const { return (trail.stations[at].point_W.head<2>() - point_W).squaredNorm(); }

  // Each step comes at most its own length nearer, so only a few of the stations that are tried can have a
  // nearer one beside them.
  void narrow(int first, int last, int stride) {
    for (int at = first; at <= last; at += stride) {
      const double distance_m2 = squared_m2(at);
      station = distance_m2 < least_m2 ? at : station;
      least_m2 = std::min(distance_m2, least_m2);
    }
    if (stride == 1) return;
    const int half = stride / 2;
    const double reach_m = std::sqrt(least_m2) + half * Trail::kStepM;
    for (int at = first; at - half <= last; at += stride) {
      if (squared_m2(std::min(at, last)) <= reach_m * reach_m)
        narrow(std::max(first, at - half), std::min(last, at + half - 1), stride / 4);
    }
  }
};

}  // namespace

const Trail::Station& Trail::at(int station) const { return stations[std::clamp(station, 0, last())]; }

Trail::Nearest Trail::nearest(const Vec2& point_W) const {
  Search search{*this, point_W};
  search.narrow(0, last(), 64);
  Nearest best{search.station};
  const Vec2 along = (spot(best.station + 1) - spot(best.station - 1)).normalized();
  const Vec2 offset = point_W - spot(best.station);
  best.distance_m = (offset - along * std::clamp(offset.dot(along), -kStepM / 2, kStepM / 2)).norm();
  return best;
}

TrailMap::Nearest TrailMap::nearest(const Vec2& point_W) const {
  Nearest best;
  for (const Trail& trail : trails) {
    // Most branches are too short to reach any nearer, with room for their width.
    const double reach_m = best.distance_m + trail.last() * Trail::kStepM + kWiderThanAnyM / 2;
    if (best.station != nullptr && (trail.spot(0) - point_W).squaredNorm() > reach_m * reach_m) continue;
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
