#include "whimbrel/skills/stairs/planner.h"

#include <algorithm>
#include <queue>

#include "whimbrel/skills/stairs/terrain.h"

namespace whimbrel::stairs {
namespace {

constexpr double kEscapeM = 0.45;  // So far it may fly with too little room, to get out of a tight place.
constexpr double kLandingRadiusM = 0.75;
constexpr double kFrontierM = 0.3;  // Beyond the least room.
constexpr double kExhaustedM = 0.7;
constexpr double kMetresPerHeight = 10;
constexpr double kBrinkBonusM = 6;
constexpr double kLoyaltyM = 1;
constexpr double kNever = std::numeric_limits<double>::infinity();

struct Visit {
  double cost = kNever;
  double length_m = 0;
  int from = Map::kNone;
  std::optional<Terrain::Airspace> airspace;
};

// The lowest kind is best, then the lowest score.
using Merit = std::pair<Route::Kind, double>;

// Tight places cost more, so the route lines up with the middle of stairs and doors.
double cost_per_m(double room_m, double edge_m) {
  const double tightness = std::max(0.0, Map::kMostClearanceM - room_m) / 0.4;
  return 1 + 6 * tightness * tightness + 0.5 * (1 - edge_m);
}

void smooth(std::vector<Route::Point>& points) {
  for (int pass = 0; pass < 12; ++pass) {
    const Vec3 weights(pass < 4 ? 0.25 : 0, pass < 4 ? 0.25 : 0, 0.25);
    Vec3 before = points.front().position;
    for (size_t i = 1; i + 1 < points.size(); ++i) {
      Vec3& point = points[i].position;
      const Vec3 bend = std::exchange(before, point) + points[i + 1].position - 2 * point;
      point += weights.cwiseProduct(bend);
    }
  }
}

class Search {
 public:
  Search(const Map& map, const Wish& wish, const Options& options)
      : map_(map),
        wish_(wish),
        terrain_(map, wish.low_z_m, wish.high_z_m, options),
        least_room_m_(least_room_m(options)),
        visits_(map.patches().size()) {}

  std::optional<Route> from(int start) {
    escape_clearance_m_ = std::min(least_room_m_, airspace(start).clearance_m - 0.01);
    visits_[start].cost = 0;
    int end = Map::kNone;
    Merit best{Route::Kind::kFrontier, kNever};
    for (open_.emplace(0, start); !open_.empty();) {
      const auto [cost, index] = open_.top();
      open_.pop();
      if (cost > visits_[index].cost) continue;
      if (const Merit found = merit(index); found < best) std::tie(best, end) = std::pair(found, index);
      if (!wish_.target && best.first == Route::Kind::kLanding) break;
      const auto& beside = terrain_.node(index).beside;
      for (size_t side = 0; side < beside.size(); ++side) {
        if (beside[side] == Map::kNone) continue;
        step(index, beside[side], Map::kCellM);
        step(index, terrain_.node(beside[side]).beside[(side + 1) % 4], std::numbers::sqrt2 * Map::kCellM);
      }
    }
    return end == Map::kNone ? std::nullopt : std::optional(route_to(end, best.first));
  }

 private:
  const Terrain::Airspace& airspace(int index) {
    std::optional<Terrain::Airspace>& known = visits_[index].airspace;
    if (!known) known = terrain_.airspace(index);
    return *known;
  }

  void step(int from, int to, double length_m) {
    if (to == Map::kNone || visits_[to].cost <= visits_[from].cost) return;
    const Terrain::Airspace& air = airspace(to);
    const bool escapes = visits_[from].length_m < kEscapeM && air.clearance_m >= escape_clearance_m_;
    const double rise_m = std::abs(air.z_m - airspace(from).z_m);
    if ((air.room_m < least_room_m_ && !escapes) || rise_m > 0.45) return;
    // A flight is mapped as a ramp, so a jump in the ground is its side, where a black rail may stand.
    const double jump_m = std::max(0.0, rise_m - 0.12);
    const double cost = visits_[from].cost + length_m * cost_per_m(air.room_m, terrain_.node(to).edge_m) +
                        150 * jump_m * jump_m;
    if (cost >= visits_[to].cost) return;
    visits_[to] = {cost, visits_[from].length_m + length_m, from, air};
    open_.emplace(cost, to);
  }

  // A target in the air stands for the floor under it, unless another floor lies between.
  bool is_under_target(const Vec3& spot) const {
    const Target& target = *wish_.target;
    if ((target.position - spot).head<2>().norm() > kLandingRadiusM || !target.may_be_over(spot.z()))
      return false;
    return map_.is_clear(Map::cell_of(spot), spot.z() + Target::kSameFloorM,
                         std::min(target.position.z(), spot.z() + 1.9), least_room_m_);
  }

  Merit merit(int index) {
    const Vec3 spot = map_.patches()[index].position();
    const Terrain::Node& node = terrain_.node(index);
    const double room_m = airspace(index).room_m;
    const double tight_m = Map::kMostClearanceM - room_m;
    const Merit none{Route::Kind::kFrontier, kNever};
    if (room_m < least_room_m_) return none;
    if ((!wish_.target || is_under_target(spot)) && terrain_.can_land_on(index))
      return {Route::Kind::kLanding,
              wish_.target ? (wish_.target->position - spot).head<2>().norm() + 0.5 * tight_m : 0};
    if (!wish_.target) return none;
    const double lure_m = (wish_.lure - spot).head<2>().norm();
    if (wish_.standoff_m && lure_m < *wish_.standoff_m && std::abs(wish_.lure.z() - spot.z()) < 0.4)
      return {Route::Kind::kViewpoint, visits_[index].length_m + 2 * tight_m};
    if (node.edge_m > least_room_m_ + kFrontierM || !terrain_.is_frontier(node.nearest_edge)) return none;
    if (std::ranges::any_of(wish_.exhausted,
                            [&](const Vec3& done) { return (done - spot).norm() < kExhaustedM; }))
      return none;
    if (std::abs(wish_.height_m - spot.z()) > wish_.worst_miss_m) return none;
    const bool at_brink = wish_.seeks_brink && map_.patches()[node.nearest_edge].end == Profile::End::kBrink;
    const bool as_before = wish_.last_end && (*wish_.last_end - spot).norm() < 1;
    return {Route::Kind::kFrontier, visits_[index].length_m +
                                        kMetresPerHeight * std::abs(wish_.height_m - spot.z()) +
                                        wish_.lure_weight * lure_m + 8 * tight_m -
                                        (at_brink ? kBrinkBonusM : 0) - (as_before ? kLoyaltyM : 0)};
  }

  Route route_to(int end, Route::Kind kind) {
    Route route{.kind = kind, .end_ground = map_.patches()[end].position(), .gaze = wish_.lure};
    if (kind == Route::Kind::kFrontier)
      route.gaze = map_.patches()[terrain_.node(end).nearest_edge].position();
    for (int index = end; index != Map::kNone; index = visits_[index].from) {
      const Vec3 spot = map_.patches()[index].position();
      route.points.push_back({{spot.x(), spot.y(), airspace(index).z_m}, airspace(index).room_m});
    }
    std::ranges::reverse(route.points);
    smooth(route.points);
    return route;
  }

  const Map& map_;
  const Wish& wish_;
  Terrain terrain_;
  double least_room_m_;
  double escape_clearance_m_ = 0;
  std::vector<Visit> visits_;
  std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>> open_;
};

}  // namespace

std::optional<Route> plan_route(const Map& map, const Vec3& ground, const Wish& wish,
                                const Options& options) {
  const int start = map.patch_at(Map::cell_of(ground), ground.z(), 0.6);
  return start == Map::kNone ? std::nullopt : Search(map, wish, options).from(start);
}

}  // namespace whimbrel::stairs
