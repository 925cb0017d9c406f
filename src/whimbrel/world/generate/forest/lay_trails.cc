// Draws the trails' lines, widths and faint stretches, and decides where things lie across them.

#include <algorithm>
#include <cmath>

#include "whimbrel/world/generate/forest/parts.h"

namespace whimbrel::forest {
namespace {

constexpr double kNarrowestM = 0.8;
constexpr double kWidestM = 3;
constexpr int kRunOn = Trail::steps(14);  // Beyond the start and the end.
constexpr int kChord = Trail::steps(8);

// Walks a trail as arcs and straights.
struct Walker {
  void step() {
    trail.stations.push_back({.point_W = {spot.x(), spot.y(), 0}});
    spot += Trail::kStepM * direction_of(yaw_rad);
  }

  void go(double length_m) {
    for (int i = Trail::steps(length_m); i > 0; --i) step();
  }

  void turn_to(double goal_rad, double radius_m) {
    const int count = 1 + Trail::steps(std::abs(goal_rad - yaw_rad) * radius_m);
    const double turn_rad = (goal_rad - yaw_rad) / count;
    for (int i = 0; i < count; ++i, yaw_rad += turn_rad) step();
  }

  void wind(int stations, double about_rad, double swing_rad, double tightest_m, Random& random) {
    while (trail.last() < stations) {
      const double goal_rad = std::clamp(yaw_rad + random.uniform(-1.3, 1.3) * swing_rad,
                                         about_rad - swing_rad, about_rad + swing_rad);
      turn_to(goal_rad - 0.15 * (yaw_rad - about_rad) * random.uniform(), random.log_uniform(tightest_m, 20));
      go(random.uniform(0, tightest_m < 3 ? 14 : 7));
    }
    trail.stations.resize(stations + 1);
  }

  Vec2 spot;
  double yaw_rad = 0;
  Trail trail;
};

void wear(Trail& trail, double usual_width_m, bool plain, Random& random) {
  const Waves widths(random, 12, 70);
  for (Trail::Station& station : trail.stations) {
    const double swell = plain ? 1 : std::exp(widths.at(station.point_W.head<2>()) - 0.5);
    station.width_m = std::clamp(usual_width_m * swell, kNarrowestM, kWidestM);
  }
  for (int middle = Trail::steps(random.uniform(30, 90)); !plain && middle < trail.last();
       middle += Trail::steps(random.uniform(35, 110))) {
    const int half = Trail::steps(random.uniform(3, 8));
    const double faintness = random.uniform(0.6, 1);
    for (int i = middle - half; i <= std::min(middle + half, trail.last()); ++i)
      trail.stations[i].faintness = faintness * std::min(1.0, (half - std::abs(i - middle)) / 4.0);
  }
}

bool keeps_apart(const Trail& branch, const TrailMap& map) {
  for (int i = kChord; i <= branch.last(); i += 4) {
    if (map.nearest(branch.spot(i)).distance_m < std::min(0.4 * i * Trail::kStepM, 9.0)) return false;
  }
  return true;
}

bool try_fork(TrailMap& map, int fork, const ForestOptions& options, Random& random) {
  const Trail& main = map.main();
  const double onward_rad = main.yaw_rad(fork, fork + kChord);
  const double away_rad = onward_rad + (random.chance(0.5) ? 1 : -1) * radians(random.uniform(35, 70));
  Walker walker{main.spot(fork), main.yaw_rad(fork - 1, fork)};
  walker.turn_to(away_rad, random.uniform(2, 5));
  walker.go(6);
  walker.wind(Trail::steps(random.uniform(28, 40)), away_rad, radians(25), 8, random);
  Trail& branch = walker.trail;
  const double end_rad = main.yaw_rad(fork, map.end);
  const double worse_rad =
      std::abs(wrap_angle(branch.yaw_rad(0, kChord) - end_rad)) - std::abs(wrap_angle(onward_rad - end_rad));
  if ((!options.misleading_forks && worse_rad < radians(25)) || !keeps_apart(branch, map)) return false;
  wear(branch, main.at(fork).width_m * random.log_uniform(0.7, 1.3), options.plain, random);
  branch.fork = fork;
  map.trails.push_back(std::move(branch));
  return true;
}

void add_obstacles(TrailMap& map, double spacing_m, Random& random) {
  for (int i = map.start + Trail::steps(random.uniform(14, spacing_m)); i < map.end - Trail::steps(12);
       i += Trail::steps(random.uniform(14, 2 * spacing_m - 14))) {
    const auto at_fork = [&](const Trail& branch) { return std::abs(i - branch.fork - 8) < Trail::steps(8); };
    if (std::ranges::any_of(map.branches(), at_fork)) continue;
    Trail::Station& station = map.trails.front().stations[i];
    if (random.chance(0.55)) {
      station.headroom_m = random.uniform(1.35, 2.1);
    } else {
      station.hurdle_m = random.uniform(0.25, 1);
    }
  }
}

}  // namespace

Waves::Waves(Random& random, double shortest_m, double longest_m) {
  for (Vec3& wave : waves_) {
    const double per_m = 2 * kPi / random.log_uniform(shortest_m, longest_m);
    const Vec2 across = per_m * direction_of(random.uniform(0, 2 * kPi));
    wave = {across.x(), across.y(), random.uniform(0, 2 * kPi)};
  }
}

double Waves::at(const Vec2& spot) const {
  float sum = 0;
  for (const Vec3& wave : waves_) sum += std::sin(static_cast<float>(wave.dot(spot.homogeneous())));
  return 0.5 + sum / 8;
}

TrailMap lay_trails(const ForestOptions& options, Random random) {
  const int run_on = options.open_ends ? Trail::steps(2) : kRunOn;
  TrailMap map{.start = run_on, .end = run_on + Trail::steps(options.length_m)};
  Walker walker{{-run_on * Trail::kStepM, 0}};
  walker.go(run_on * Trail::kStepM + 3);
  walker.wind(map.end + run_on, 0, radians(random.uniform(55, 80)), options.plain ? 0.7 : 5, random);
  wear(walker.trail, random.log_uniform(kNarrowestM, kWidestM), options.plain, random);
  map.trails.push_back(std::move(walker.trail));
  for (int i = map.start + Trail::steps(random.uniform(15, 2 * options.spacing_m));
       i < map.end - Trail::steps(25); i += 2) {
    if (try_fork(map, i, options, random)) i += Trail::steps(random.uniform(25, 4 * options.spacing_m - 25));
  }
  add_obstacles(map, options.spacing_m, random);
  return map;
}

}  // namespace whimbrel::forest
