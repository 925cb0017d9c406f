#include "whimbrel/flight/flight.h"

#include "whimbrel/core/progress.h"
#include "whimbrel/flight/decider.h"
#include "whimbrel/flight/phases.h"
#include "whimbrel/flight/supervisor.h"
#include "whimbrel/flight/ticker.h"

namespace whimbrel {
namespace {

// Tells the ground station what is going on, at a pace that people and radios can follow.
class Announcer {
 public:
  explicit Announcer(Vehicle& vehicle) : vehicle_(vehicle) {}

  void say(const std::string& text, double now_s) {
    if (text.empty() || text == said_ || (said_s_ && now_s < *said_s_ + 0.5)) return;
    vehicle_.announce(said_ = text);
    said_s_ = now_s;
  }

 private:
  Vehicle& vehicle_;
  std::string said_;
  std::optional<double> said_s_;
};

// Returns when the supervisor has done with the vehicle, and says whether it is to land.
bool supervise(Vehicle& vehicle, Decider& decider, Supervisor& supervisor, Ticker ticker, bool last,
               const FlightOptions& options) {
  Announcer announcer(vehicle);
  std::string skill_status;
  for (;; ticker.wait()) {
    Observation observation = vehicle.observe();
    const bool admitted = supervisor.admit(observation);
    if (is_interrupted(options)) supervisor.end(Ending::kAborted, "interrupted");
    if (options.should_stop && options.should_stop()) supervisor.end(Ending::kStopped, "stopped");

    if (admitted && !supervisor.result() && ticker.decision_due() &&
        decider.ask(observation, supervisor.wants_landing()))
      ticker.decision_asked();
    if (const auto answer = decider.collect(); answer && answer->error) {
      supervisor.end(Ending::kAborted, "the skill failed: " + *answer->error);
    } else if (answer) {
      supervisor.accept(answer->decision, answer->observation.time_s);
      skill_status = answer->decision.status;
      if (options.on_decision) options.on_decision(answer->observation, answer->decision);
    }

    const Verdict verdict = supervisor.judge(observation);
    const bool sending = verdict.action == Verdict::Action::kSend;
    if (sending) vehicle.send(verdict.command);
    if (options.on_tick)
      options.on_tick({observation, sending ? verdict.command : std::optional<Command>(), verdict.state});
    if (verdict.action == Verdict::Action::kLetGo) return false;
    announcer.say(verdict.state == "flying" ? skill_status : verdict.state, observation.time_s);
    if (!sending) return true;
    const auto& result = supervisor.result();
    if (result && (!options.land_at_end || (!last && result->ending == Ending::kArrived))) return false;
  }
}

}  // namespace

FlightResult fly_stage(Vehicle& vehicle, const Stage& stage, const FlightOptions& options) {
  try {
    const Needs needs = stage.skill->needs();
    Decider decider(stage.skill, !vehicle.lockstep());
    Supervisor supervisor(stage.envelope, needs, vehicle.now_s());
    if (stage.failure) supervisor.end(Ending::kAborted, *stage.failure);
    const bool landing =
        supervise(vehicle, decider, supervisor, Ticker(vehicle, needs.decisions_per_s), stage.last, options);
    FlightResult result = *supervisor.result();
    if (landing) land(vehicle, options, result);
    return result;
  } catch (const std::exception&) {
    // Whatever broke, the vehicle must not be left flying on its last command.
    if (vehicle.observe().control == Control::kOurs) vehicle.land();
    throw;
  }
}

FlightResult fly(Vehicle& vehicle, std::shared_ptr<Skill> skill, const Goal& goal,
                 const FlightOptions& options) {
  const Needs needs = skill->needs();
  const Envelope envelope = check_before_arming(vehicle, needs, goal, options);
  if (!envelope.simulated) log_info("launching, to keep " + envelope.describe());
  return fly_stage(vehicle, {std::move(skill), envelope, launch(vehicle, needs, options)}, options);
}

FlightResult shadow(Vehicle& vehicle, std::shared_ptr<Skill> skill, const FlightOptions& options) {
  const Needs needs = skill->needs();
  SensorWatch sensors(needs, vehicle.lockstep());
  Decider decider(std::move(skill), !vehicle.lockstep());
  for (Ticker ticker(vehicle, needs.decisions_per_s);; ticker.wait()) {
    const double elapsed_s = ticker.elapsed_s();
    if (is_interrupted(options) || (options.should_stop && options.should_stop()) ||
        (options.limits.duration_s && elapsed_s > *options.limits.duration_s)) {
      return {Ending::kStopped, "stopped", elapsed_s};
    }
    Observation observation = vehicle.observe();
    const auto fault = sensors.check(observation);
    if (!fault && ticker.decision_due() && decider.ask(observation)) ticker.decision_asked();
    if (const auto answer = decider.collect()) {
      if (answer->error) return {Ending::kAborted, "the skill failed: " + *answer->error, elapsed_s};
      if (options.on_decision) options.on_decision(answer->observation, answer->decision);
    }
    if (options.on_tick)
      options.on_tick({observation, std::nullopt, fault ? "waiting: " + *fault : "shadowing"});
  }
}

}  // namespace whimbrel
