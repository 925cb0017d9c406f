#include "whimbrel/cli/fly/linked_flight.h"

#include <fmt/ranges.h>

#include "whimbrel/core/config_value.h"
#include "whimbrel/core/error.h"
#include "whimbrel/flight/arrival.h"

namespace whimbrel {
namespace {

constexpr double kArrivalRadius_m = 3;  // An autopilot's satellite fix is this good.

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
  std::vector<Estimate> path;
  std::optional<std::string> collided_with;
  if (truth) {
    options.should_stop = [&] {
      const Truth latest = truth();
      for (const Estimate& point : latest.path) {
        if (path.empty() || point.time_s > path.back().time_s) path.push_back(point);
      }
      if (!collided_with) collided_with = latest.collided_with;
      return collided_with.has_value();
    };
  }
  const FlightResult result = fly(vehicle, std::move(skill), goal, options);

  Flown flown{"aborted", result.reason, result.duration_s};
  if (collided_with) {
    flown = {"collided", "hit " + *collided_with, result.duration_s};
  } else if (result.ending == Ending::kTimeout) {
    flown.outcome = "timeout";
  } else if (result.ending == Ending::kArrived && truth && !came_within(kArrivalRadius_m, goal, path)) {
    flown.reason = "stopped away from the target";
  } else if (result.ending == Ending::kArrived) {
    flown = {"reached", "", result.duration_s};
  }
  flown.true_path = std::move(path);
  return flown;
}

}  // namespace whimbrel
