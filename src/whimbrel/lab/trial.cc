#include "whimbrel/lab/trial.h"

#include <fmt/format.h>

#include <array>

#include "whimbrel/core/error.h"
#include "whimbrel/flight/arrival.h"

namespace whimbrel {
namespace {

// Empty if it has landed where it should.
std::string fault_of_landing(const Scenario& scenario, const Body& truth) {
  const Vec3& p_W = truth.state().X_WB.position;
  if (!truth.on_ground()) return "did not land";
  if (std::abs(p_W.z() - truth.airframe().leg_m - *scenario.floor_z_m) > 0.1)
    return "landed at another height";
  return (p_W.head<2>() - scenario.goal.target_W).norm() > scenario.arrival_radius_m
             ? "landed away from the target"
             : "";
}

}  // namespace

const char* name_of(Outcome outcome) {
  constexpr std::array kNames = {"reached", "collided", "timeout", "aborted"};
  return kNames.at(static_cast<size_t>(outcome));
}

std::string cause_of(const Collision& collision, const World& world) {
  const Object& object = world.objects[collision.object];
  if (object.kind == Kind::kGround) return "hit the ground";
  return object.kind == Kind::kOther ? "hit " + object.name : fmt::format("hit a {}", name_of(object.kind));
}

Trial judge(const Scenario& scenario, const Body& truth, const FlightResult& result) {
  Trial trial{Outcome::kAborted, result.reason, truth.track(), truth.collision(), result.duration_s};
  if (trial.collision) {
    trial.outcome = Outcome::kCollided;
    trial.cause = cause_of(*trial.collision, scenario.scene->world());
  } else if (result.ending == Ending::kTimeout) {
    trial.outcome = Outcome::kTimeout;
    trial.cause = "ran out of time";
  } else if (result.ending == Ending::kArrived && scenario.floor_z_m) {
    trial.cause = fault_of_landing(scenario, truth);
    trial.outcome = trial.cause.empty() ? Outcome::kReached : Outcome::kAborted;
  } else if (result.ending == Ending::kArrived) {
    const bool there = came_within(scenario.arrival_radius_m, scenario.goal, trial.track, scenario.hold_s);
    trial.outcome = there ? Outcome::kReached : Outcome::kAborted;
    trial.cause = there ? "" : "stopped away from the target";
  }
  return trial;
}

void watch_over(SimVehicle& vehicle, const Scenario& scenario, FlightOptions& options) {
  // Whoever records the flight wants every frame.
  if (!options.on_decision) {
    options.on_decision = [&vehicle](const Observation&, const Decision& decision) {
      vehicle.skip_frames_until(decision.next_look_s);
    };
  }
  options.should_stop = [&vehicle, &scenario, asked = options.should_stop] {
    if (scenario.watch) scenario.watch(vehicle.truth());
    return vehicle.truth().collision() || (asked && asked());
  };
}

Trial fly_trial(const Scenario& scenario, std::shared_ptr<Skill> skill, FlightOptions options) {
  SimVehicle vehicle(scenario.scene, scenario.start, scenario.sim, scenario.random);
  if (!options.limits.duration_s) options.limits.duration_s = scenario.timeout_s;
  if (scenario.floor_z_m) options.land_at_end = true;
  watch_over(vehicle, scenario, options);
  try {
    return judge(scenario, vehicle.truth(), fly(vehicle, std::move(skill), scenario.goal, options));
  } catch (const JobError& refusal) {
    // One flight that the supervisor will not arm is a failure to count, not the end of a campaign.
    if (options.on_tick || vehicle.armed()) throw;
    return judge(scenario, vehicle.truth(), {.reason = refusal.what()});
  }
}

}  // namespace whimbrel
