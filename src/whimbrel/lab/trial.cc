#include "whimbrel/lab/trial.h"

#include <fmt/format.h>

#include <array>

#include "whimbrel/flight/arrival.h"

namespace whimbrel {
namespace {

std::string cause_of(const Collision& collision, const World& world) {
  const Object& object = world.objects[collision.object];
  if (object.kind == Kind::kGround) return "hit the ground";
  return object.kind == Kind::kOther ? "hit " + object.name : fmt::format("hit a {}", name_of(object.kind));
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
    const bool there = came_within(scenario.arrival_radius_m, scenario.goal, trial.track, scenario.hold_s);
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
