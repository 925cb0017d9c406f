#include "whimbrel/cli/fly/linked_flight.h"

#include <fmt/ranges.h>

#include <span>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/flight/arrival.h"

namespace whimbrel {
namespace {

constexpr double kArrivalRadius_m = 3;  // An autopilot's satellite fix is this good.

// Gathers all the truth of a flight in `seen`, and ends the flight at a collision.
void follow(const std::function<Truth()>& truth, Truth& seen, FlightOptions& options) {
  if (!truth) return;
  options.should_stop = [&] {
    const Truth latest = truth();
    for (const Estimate& point : latest.path) {
      if (seen.path.empty() || point.time_s > seen.path.back().time_s) seen.path.push_back(point);
    }
    if (!seen.collided_with) seen.collided_with = latest.collided_with;
    return seen.collided_with.has_value();
  };
}

}  // namespace

Connection connect(const VehicleRequest& request) {
  const size_t scheme_end = request.url.find("://");
  std::vector<std::string> known;
  if (simulator()) known.emplace_back("sim");
  for (const auto& link : vehicle_links()) {
    for (const std::string& scheme : link->schemes()) {
      if (scheme_end != std::string::npos && lower_case(request.url.substr(0, scheme_end)) == scheme)
        return link->connect(request);
      known.push_back(scheme + "://...");
    }
  }
  throw InputError("--vehicle {}: this build flies {}", request.url, fmt::join(known, ", "));
}

Goal typed_goal(const Route& route, const Needs& needs, Vehicle& vehicle) {
  Goal goal;
  goal.speed_m_s = route.speed_m_s.value_or(needs.usual_speed_m_s);
  if (!route.target.empty()) {
    goal.target_W = Vec2(route.target.data());
    if (route.target.size() == 3) goal.target_height_m = route.target[2];
  } else if (needs.launch_height_m > 0) {
    throw InputError("say where to fly with --target X,Y or X,Y,Z, in metres east, north and up");
  } else if (const auto estimate = vehicle.observe().estimate) {
    goal.target_W = estimate->X_WB.position.head<2>();
  } else if (!route.start.empty()) {
    goal.target_W = Vec2(route.start.data());
  }
  return goal;
}

Flown fly_linked(Vehicle& vehicle, const std::function<Truth()>& truth, std::shared_ptr<Skill> skill,
                 const Goal& goal, FlightOptions options) {
  Truth seen;
  follow(truth, seen, options);
  const FlightResult result = fly(vehicle, std::move(skill), goal, options);

  Flown flown{"aborted", result.reason, result.duration_s};
  if (seen.collided_with) {
    flown = {"collided", "hit " + *seen.collided_with, result.duration_s};
  } else if (result.ending == Ending::kTimeout) {
    flown.outcome = "timeout";
  } else if (result.ending == Ending::kArrived && truth && !came_within(kArrivalRadius_m, goal, seen.path)) {
    flown.reason = "stopped away from the target";
  } else if (result.ending == Ending::kArrived) {
    flown = {"reached", "", result.duration_s};
  }
  flown.true_path = std::move(seen.path);
  return flown;
}

Flown fly_linked(Vehicle& vehicle, const std::function<Truth()>& truth, const std::vector<Leg>& legs,
                 MissionOptions options) {
  Truth seen;
  follow(truth, seen, options.flight);
  MissionResult result = fly_mission(vehicle, legs, options);
  if (seen.collided_with) seen.collided_with->insert(0, "hit ");
  result.judge(seen.collided_with, [&](size_t index) {
    const auto first =
        std::ranges::lower_bound(seen.path, result.legs[index].start_s(), {}, &Estimate::time_s);
    const auto last = std::ranges::upper_bound(seen.path, result.legs[index].end_s(), {}, &Estimate::time_s);
    return !truth || came_within(kArrivalRadius_m, legs[index].goal, std::span(first, last))
               ? ""
               : "stopped away from the target";
  });
  Flown flown = flown_mission(result);
  flown.true_path = std::move(seen.path);
  return flown;
}

std::vector<double> written_start(const Mission& mission) {
  const bool named = mission.start && !mission.start.is_list() && !mission.start.is_map();
  if (!mission.start || (named && !mission.places.contains(lower_case(mission.start.text())))) return {};
  std::vector<double> start = find_place(mission.start, mission.places);
  start.resize(3);
  return start;
}

std::vector<double> start_of(Vehicle& vehicle, const std::vector<double>& said) {
  const std::optional<Estimate> estimate = vehicle.observe().estimate;
  if (!estimate) return said.empty() ? std::vector<double>(3) : said;
  return {estimate->X_WB.position.begin(), estimate->X_WB.position.end()};
}

}  // namespace whimbrel
