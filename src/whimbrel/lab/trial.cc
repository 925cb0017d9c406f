#include "whimbrel/lab/trial.h"

#include <fmt/format.h>

#include <algorithm>

namespace whimbrel {
namespace {

std::string cause_of(const Collision& collision, const World& world) {
  const Object& object = world.objects[collision.object];
  if (object.kind == Kind::kGround) return "hit the ground";
  return object.kind == Kind::kOther ? "hit " + object.name : fmt::format("hit a {}", name_of(object.kind));
}

bool came_to_goal(const Scenario& scenario, const std::vector<TrackPoint>& track) {
  return std::ranges::any_of(track, [&](const TrackPoint& point) {
    const Vec3& p_WB = point.X_WB.position;
    const Vec2& target_W = scenario.goal.target_W;
    const Vec3 goal_W(target_W.x(), target_W.y(), scenario.goal.target_height_m.value_or(p_WB.z()));
    return (p_WB - goal_W).norm() <= scenario.arrival_radius_m;
  });
}

}  // namespace

const char* name_of(Outcome outcome) {
  constexpr std::array kNames = {"reached", "collided", "timeout", "aborted"};
  return kNames.at(static_cast<size_t>(outcome));
}

Trial judge(const Scenario& scenario, const Body& truth, const FlightResult& result) {
  Trial trial{Outcome::kAborted, result.reason, truth.track(), truth.collision(), result.duration_s};
  if (trial.collision) {
    trial.outcome = Outcome::kCollided;
    trial.cause = cause_of(*trial.collision, scenario.scene->world());
  } else if (result.ending == Ending::kTimeout) {
    trial.outcome = Outcome::kTimeout;
    trial.cause = "ran out of time";
  } else if (result.ending == Ending::kArrived) {
    const bool there = came_to_goal(scenario, trial.track);
    trial.outcome = there ? Outcome::kReached : Outcome::kAborted;
    trial.cause = there ? "" : "stopped away from the target";
  }
  return trial;
}

Trial fly_trial(const Scenario& scenario, std::shared_ptr<Skill> skill, FlightOptions options) {
  SimVehicle vehicle(scenario.scene, scenario.start, scenario.sim, scenario.random);
  if (!options.limits.duration_s) options.limits.duration_s = scenario.timeout_s;
  options.should_stop = [&vehicle, asked = options.should_stop] {
    return vehicle.truth().collision() || (asked && asked());
  };
  const FlightResult result = fly(vehicle, std::move(skill), scenario.goal, options);
  return judge(scenario, vehicle.truth(), result);
}

}  // namespace whimbrel
