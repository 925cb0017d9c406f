#include "whimbrel/skills/stairs/profile.h"

#include <algorithm>
#include <span>

namespace whimbrel::stairs {
namespace {

constexpr double kFarthestM = 9;
constexpr double kHighestStepM = 0.3;
constexpr double kWidestGapM = 0.6;  // Hidden treads, drop-outs and dark strips are bridged up to this.
constexpr double kCliffSeenM = 1.3;
constexpr double kSilenceRad = radians(5);  // Drop-outs are never this wide.
constexpr double kPresumedM = 1.2;
constexpr double kUsualSlope = 0.6;
constexpr int kSlopeReach = 3;  // In spacings: more than a tread to either side.
constexpr double kLeastRiseM = 0.28;
constexpr double kGentlestSlope = 0.2;
constexpr double kSteepestSlope = 1.5;

struct Return {
  double out_m;  // From the vehicle, over the ground.
  Vec3 point;
};

std::vector<Return> returns_by_distance(const Sweep& sweep, int side) {
  std::vector<Return> returns;
  for (const Vec3& point : sweep.points) {
    const double out_m = side * sweep.heading.dot((point - sweep.origin).head<2>());
    if (out_m > 0 && out_m < kFarthestM) returns.push_back({out_m, point});
  }
  std::ranges::sort(returns, {}, &Return::out_m);
  return returns;
}

// Far away, neighbouring beams meet a level floor far apart.
bool bridges(const Return& from, const Return& to) {
  const double gap_m = to.out_m - from.out_m;
  const double rise_m = to.point.z() - from.point.z();
  if (gap_m <= kWidestGapM) return rise_m > -kHighestStepM;
  return gap_m < 0.05 * from.out_m * from.out_m && rise_m > -0.1 && rise_m < 0.25;
}

// In each stretch it takes the highest return within a step of the last, so it walks over open risers.
void walk(std::span<const Return> returns, std::vector<Return>& path) {
  returns = {std::ranges::upper_bound(returns, path.back().out_m, {}, &Return::out_m), returns.end()};
  while (!returns.empty()) {
    const Return& last = path.back();
    const double until_m = returns.front().out_m + Profile::kSpacingM;
    const Return* best = nullptr;
    for (; !returns.empty() && returns.front().out_m < until_m; returns = returns.subspan(1)) {
      const Return& one = returns.front();
      const double rise_m = one.point.z() - last.point.z();
      if (rise_m > kHighestStepM && rise_m < kHighestStepM + 0.35) return;
      if (rise_m <= kHighestStepM && bridges(last, one) &&
          (best == nullptr || one.point.z() > best->point.z()))
        best = &one;
    }
    if (best != nullptr) path.push_back(*best);
  }
}

// The fan of beams without an answer that follows a return. Angles count from straight down.
struct Silence {
  double from_rad = 0;
  double to_rad = kPi;
  double gap_m = kFarthestM;  // To the return that ends it,
  double rise_m = kFarthestM;
  const Return* end = nullptr;
  bool at_wall = false;  // which may be the foot of a wall.
};

Silence silence_after(const Return& last, std::span<const Return> returns, double eye_z_m) {
  const auto angle_of = [&](const Return& one) { return std::atan2(one.out_m, eye_z_m - one.point.z()); };
  Silence silence{angle_of(last)};
  for (const Return& one : returns) {
    if (const double angle_rad = angle_of(one);
        angle_rad > silence.from_rad + 1e-3 && angle_rad < silence.to_rad)
      silence = {silence.from_rad, angle_rad, one.out_m - last.out_m, one.point.z() - last.point.z(), &one};
  }
  silence.at_wall = silence.end != nullptr && std::ranges::any_of(returns, [&](const Return& one) {
                      return std::abs(one.out_m - silence.end->out_m) < 0.1 &&
                             std::abs(one.point.z() - silence.end->point.z() - 0.7) < 0.35;
                    });
  return silence;
}

// Carries the path over black ground, which shows only as silence. So does a black wall, so the silence must
// end where ground would, or there must be other evidence. Returns whether the path has reached returns
// again.
bool cross_silence(std::span<const Return> returns, const Vec3& eye, const Vec2& direction,
                   const Expectation& expected, std::vector<Return>& path) {
  const Return last = path.back();
  const auto [from_rad, to_rad, gap_m, rise_m, end, at_wall] = silence_after(last, returns, eye.z());
  const double width = (to_rad - from_rad) / kSilenceRad;
  if (width < (at_wall ? 0.5 : 1) || from_rad > radians(75)) return false;
  const bool stands_on_black = last.out_m < 0.25;
  const bool rises = expected.leads_up(last.point, direction);
  const bool may_fall = expected.descent && (at_wall || width > 2);  // A black rail is narrower.
  const bool descends = may_fall && rise_m < (stands_on_black || gap_m < 1 ? 0 : -0.2 * gap_m) &&
                        rise_m > -1.1 * gap_m && gap_m < 6;
  const bool climbs =
      rise_m > 0 && rise_m < gap_m && (rises ? rise_m > 0.3 * gap_m : stands_on_black && gap_m < kPresumedM);
  if (gap_m > 0 && (std::abs(rise_m) < 0.15 || descends || climbs)) {
    path.push_back(*end);
    return true;
  }
  // Whatever is silent there is too low to fly into. At the top of a climb, it is a landing.
  const bool climbed = last.point.z() > path.front().point.z() + 0.1;
  const bool low = to_rad < radians(climbed ? 80 : 62) && last.out_m < kCliffSeenM && width > 2;
  if (!rises && !stands_on_black && !low) return false;
  // As far as the silent beams would meet such ground.
  const double slope = rises ? kUsualSlope : 0;
  const double closing = slope + 1 / std::tan(to_rad);
  const double met_m =
      closing > 0 ? (eye.z() - last.point.z() - last.out_m / std::tan(to_rad)) / closing : kPresumedM;
  const double run_m = std::min({rise_m < 0 && !rises ? 2 * kPresumedM : kPresumedM, met_m, gap_m});
  if (run_m > Profile::kSpacingM)
    path.push_back({last.out_m + run_m, last.point + run_m * Vec3(direction.x(), direction.y(), slope)});
  return false;
}

std::vector<Vec3> evenly_spaced(const std::vector<Return>& path) {
  std::vector<Vec3> ground{path.front().point};
  for (size_t i = 1; i < path.size();) {
    const double out_m = Profile::kSpacingM * static_cast<double>(ground.size());
    const Return& from = path[i - 1];
    if (out_m > path[i].out_m) {
      ++i;
    } else {
      ground.emplace_back(from.point +
                          (out_m - from.out_m) / (path[i].out_m - from.out_m) * (path[i].point - from.point));
    }
  }
  return ground;
}

// Fits a line by least squares, and lays the run's heights on it.
std::optional<Flight> fit_flight(std::span<Vec3> run) {
  const auto count = static_cast<double>(run.size());
  const auto from_middle = [&](size_t i) { return static_cast<double>(i) - (count - 1) / 2; };
  double mean_m = 0;
  double moment = 0;
  for (size_t i = 0; i < run.size(); ++i) {
    mean_m += run[i].z() / count;
    moment += from_middle(i) * run[i].z();
  }
  const double rise_each_m = 12 * moment / (count * (count * count - 1));
  double squares = 0;
  for (size_t i = 0; i < run.size(); ++i)
    squares += std::pow(run[i].z() - mean_m - rise_each_m * from_middle(i), 2);
  const Flight flight{run.front(), run.back()};
  const double slope = std::abs(rise_each_m) / Profile::kSpacingM;
  if (std::abs(flight.rise_m()) < kLeastRiseM || slope < kGentlestSlope || slope > kSteepestSlope ||
      squares > 0.01 * count)
    return std::nullopt;
  const double low_m = std::min(flight.near.z(), flight.far.z());
  for (size_t i = 0; i < run.size(); ++i)
    run[i].z() = std::clamp(mean_m + rise_each_m * from_middle(i), low_m, low_m + std::abs(flight.rise_m()));
  return flight;
}

std::vector<Flight> fit_flights(std::vector<Vec3>& ground) {
  const int count = static_cast<int>(ground.size());
  std::vector<int> senses(count);
  for (int i = 0; i < count; ++i) {
    const double rise_m =
        ground[std::min(i + kSlopeReach, count - 1)].z() - ground[std::max(i - kSlopeReach, 0)].z();
    senses[i] = std::abs(rise_m) < 0.1 ? 0 : rise_m > 0 ? 1 : -1;
  }
  std::vector<Flight> flights;
  for (int first = 0, next = 1; next <= count; ++next) {
    if (next < count && senses[next] == senses[first]) continue;
    const int from = first == 0 ? 0 : first + 1;
    const int size = (next == count ? next : next - 1) - from;
    if (senses[first] != 0 && size > kSlopeReach) {
      if (const auto flight = fit_flight(std::span(ground).subspan(from, size))) flights.push_back(*flight);
    }
    first = next;
  }
  return flights;
}

}  // namespace

std::optional<double> ground_below(const Sweep& sweep) {
  std::vector<double> heights_m;
  for (const Vec3& point : sweep.points) {
    const Vec3 offset = point - sweep.origin;
    if (offset.z() < 0 && std::abs(sweep.heading.dot(offset.head<2>())) < 0.1) heights_m.push_back(point.z());
  }
  if (heights_m.size() < 2) return std::nullopt;
  std::ranges::sort(heights_m);
  return heights_m[3 * heights_m.size() / 4];
}

Profile trace_ground(const Sweep& sweep, double ground_z_m, int side, const Expectation& expected) {
  const std::vector<Return> returns = returns_by_distance(sweep, side);
  std::vector<Return> path{{0, {sweep.origin.x(), sweep.origin.y(), ground_z_m}}};
  walk(returns, path);
  while (cross_silence(returns, sweep.origin, side * sweep.heading, expected, path)) walk(returns, path);
  Profile profile{evenly_spaced(path)};
  profile.flights = fit_flights(profile.ground);
  const Return& last = path.back();
  const auto lower = [&](const Return& one) {
    return one.out_m > last.out_m && one.point.z() < last.point.z() - 0.3;
  };
  if (std::ranges::any_of(returns, lower))
    profile.end = last.out_m < kCliffSeenM ? Profile::End::kCliff : Profile::End::kBrink;
  return profile;
}

}  // namespace whimbrel::stairs
