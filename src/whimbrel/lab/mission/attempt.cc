// Flies a mission in the simulator, and judges each leg.

#include <algorithm>
#include <ranges>

#include "whimbrel/flight/arrival.h"
#include "whimbrel/flight/log_summary.h"
#include "whimbrel/lab/flight_plots.h"
#include "whimbrel/lab/mission/lab.h"
#include "whimbrel/skills/takeoff/options.h"

namespace whimbrel::mission {
namespace {

constexpr double kIndoorRadiusM = 1;
constexpr double kOverItsFloorM = 1.9;  // How far over the floor a target for stairs may be.

// As strictly as when its skill is evaluated alone.
std::string fault_of_arrival(const Scenario& scenario, const Attempt& flown, size_t index, bool landed) {
  const Needs needs = flown.legs[index].skill->needs();
  const FlownLeg& leg = flown.result.legs[index];
  Goal goal = flown.legs[index].goal;
  const double end_s = landed ? flown.track.back().time_s : leg.end_s();
  const auto during = std::views::filter(
      [&](const TrackPoint& point) { return point.time_s >= leg.start_s() && point.time_s <= end_s; });
  auto path = flown.track | during;
  if (needs.launch_height_m == 0) {
    const bool held =
        came_within(takeoff::kGoalRadiusM, goal, std::vector(path.begin(), path.end()), takeoff::kHoldS);
    return held ? "" : "did not hold its place";
  }
  const double radius_m = needs.indoors ? kIndoorRadiusM : scenario.arrival_radius_m;
  const auto last =
      std::ranges::upper_bound(flown.track, needs.lidar ? end_s : leg.end_s(), {}, &TrackPoint::time_s);
  const std::array end = {*std::prev(last)};
  if (needs.lidar && goal.target_height_m) {
    const Vec3 above_W(goal.target_W.x(), goal.target_W.y(), *goal.target_height_m + 0.45);
    const auto floor = scenario.scene->cast(above_W, -Vec3::UnitZ(), kOverItsFloorM + 0.45);
    const double height_m =
        floor ? end[0].X_WB.position.z() - scenario.sim.airframe.leg_m - floor->point_W.z() : -1;
    if (height_m < -0.1 || height_m > (landed ? 0.1 : 0.6)) return "came down at another height";
    goal.target_height_m.reset();
  }
  return came_within(radius_m, goal, end) ? "" : "stopped away from the target";
}

}  // namespace

Attempt attempt(const Mission& mission, const Setting& setting, FlightOptions options) {
  const Scenario& scenario = setting.scenario;
  SimVehicle vehicle(scenario.scene, scenario.start, vehicle_for(scenario, mission.legs.front().needs),
                     scenario.random);
  options.limits = mission.limits;
  watch_over(vehicle, scenario, options);
  const auto begin_leg = [&](size_t index) {
    vehicle.set_noise(vehicle_for(scenario, mission.legs[index].needs).noise);
    vehicle.shelter(mission.legs[index].wind_share);
  };
  begin_leg(0);
  Attempt flown{mission.prepare(setting.places, scenario.sim.airframe.reach_m())};
  flown.result = fly_mission(
      vehicle, flown.legs,
      {options, [&](const Needs& needs) { vehicle.refit(vehicle_for(scenario, needs)); }, begin_leg});
  flown.track = vehicle.truth().track();
  flown.collision = vehicle.truth().collision();
  std::optional<std::string> hit;
  if (flown.collision) hit = cause_of(*flown.collision, scenario.scene->world());
  flown.result.judge(hit, [&](size_t index) {
    return fault_of_arrival(scenario, flown, index, index + 1 == flown.legs.size() && options.land_at_end);
  });
  return flown;
}

std::vector<Figure> plots(const Mission& mission, const Setting& setting, const Attempt& flown,
                          const std::string& title) {
  std::vector<LoggedFlight::Moment> moments;
  Eigen::AlignedBox3d box_W;
  for (size_t i = 0; i < flown.track.size(); i += 5) {
    const TrackPoint& point = flown.track[i];
    moments.push_back({point.time_s, point.X_WB.position, "", flown.result.leg_at(point.time_s)});
    box_W.extend(point.X_WB.position);
  }
  std::vector<std::string> names;
  names.reserve(mission.legs.size());
  for (const PlannedLeg& leg : mission.legs) names.push_back(leg.name);
  auto [height, from_above] = path_plots(moments, names);
  height.title = title + ": height";
  from_above.title = title + ", from above";
  const Vec3 margin = Vec3(0.04, 0.1, 0) * box_W.sizes().maxCoeff() + Vec3(4, 4, 0);
  from_above.backdrop = view_from_above(*without_ceilings(setting.scenario.scene), {},
                                        {box_W.min() - margin, box_W.max() + margin});
  if (const auto& hit = flown.collision)
    from_above.series.push_back(
        {"collision", {hit->point_W.x()}, {hit->point_W.y()}, Series::Style::kPoints});
  return {from_above, height};
}

}  // namespace whimbrel::mission
