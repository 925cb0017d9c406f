#include "whimbrel/flight/supervisor.h"

#include <algorithm>
#include <cmath>

namespace whimbrel {
namespace {

constexpr double kLongestHold_s = 5;
constexpr double kSettle_s = 0.3;    // A fault must stay away this long before the skill flies again.
constexpr double kBatterySag_s = 1;  // A burst of thrust can pull the reading down for less than this.
constexpr double kShortestStop_s = 0.5;
constexpr double kLongestStop_s = 5;
constexpr double kStopped_m_s = 0.5;

bool is_valid(const Command& command, bool simulated) {
  if (const auto* velocity = std::get_if<VelocityCommand>(&command)) {
    return std::isfinite(velocity->velocity_W.norm()) && std::isfinite(velocity->yaw_rad.value_or(0));
  }
  if (const auto* attitude = std::get_if<AttitudeCommand>(&command)) {
    return std::abs(attitude->q_WB.norm() - 1) < 0.5 && std::isfinite(attitude->thrust_over_weight);
  }
  const auto& speeds = std::get<MotorCommand>(command).speeds;
  return simulated && std::ranges::all_of(speeds, [](double speed) { return std::isfinite(speed); });
}

}  // namespace

Supervisor::Supervisor(Envelope envelope, const Needs& needs, double start_s)
    : envelope_(std::move(envelope)),
      sensors_(needs, envelope_.simulated),
      lifetime_s_(1 / needs.decisions_per_s + kGrace_s),
      landing_search_s_(needs.landing_search_s),
      start_s_(start_s),
      now_s_(start_s),
      expiry_s_(start_s + lifetime_s_),
      hold_until_s_(start_s - 1) {}

bool Supervisor::admit(Observation& observation) {
  step_s_ = std::max(observation.time_s - now_s_, 0.0);
  now_s_ = observation.time_s;
  sensor_fault_ = sensors_.check(observation);
  end_if_beyond_repair(observation);
  return !sensor_fault_ && !result_;
}

void Supervisor::accept(const Decision& decision, double observed_s) {
  command_ = decision.command;
  expiry_s_ = observed_s + lifetime_s_;
  if (due_ && decision.state != Decision::State::kFlying) end(due_->ending, due_->reason);
  if (decision.state == Decision::State::kArrived) end(Ending::kArrived, "arrived");
  if (decision.state == Decision::State::kGaveUp) end(Ending::kGaveUp, decision.status);
}

void Supervisor::end(Ending ending, const std::string& reason) {
  if (!result_) result_ = {ending, reason, now_s_ - start_s_, held_s_};
}

void Supervisor::end_soon(Ending ending, const char* reason) {
  if (!due_) due_ = {ending, reason, now_s_ + landing_search_s_};
}

void Supervisor::end_if_beyond_repair(const Observation& observation) {
  const auto count_while = [&](bool condition, double& time_s) {
    return time_s = condition ? time_s + step_s_ : 0;
  };
  if (observation.control == Control::kPilot) {
    let_go_ = true;
    end(Ending::kAborted, "the pilot or a failsafe took over");
  }
  // Without a link the pilot may have taken over unseen, so not even a landing is ours to command.
  if (count_while(observation.control == Control::kLinkLost, link_lost_for_s_) > kLongestHold_s) {
    let_go_ = true;
    // Even a flight that has arrived has failed if it cannot be landed.
    if (result_) result_ = {Ending::kAborted, "link lost", result_->duration_s, held_s_};
    end(Ending::kAborted, "link lost");
  }
  const bool battery_low = observation.battery_fraction.value_or(1) < envelope_.battery_fraction;
  if (count_while(battery_low, battery_low_for_s_) > kBatterySag_s) end_soon(Ending::kAborted, "battery low");
  if (has_usable_pose(observation) && envelope_.escaped_by(*observation.estimate)) {
    end(Ending::kAborted, "outside the fence");
  }
  if (now_s_ - start_s_ > envelope_.duration_s) end_soon(Ending::kTimeout, "out of time");
  if (due_ && now_s_ >= due_->latest_s) end(due_->ending, due_->reason);
}

std::optional<std::string> Supervisor::fault(const Observation& observation) const {
  if (observation.control == Control::kLinkLost) return "link lost";
  if (sensor_fault_) return sensor_fault_;
  if (now_s_ > expiry_s_) return "decision overdue";
  if (envelope_.exceeded_by(*observation.estimate)) return "too fast or too steep";
  if (!command_) return std::nullopt;
  if (!is_valid(*command_, envelope_.simulated)) return "invalid command";
  if (envelope_.blocks(*command_, *observation.estimate))
    return envelope_.floor_z_m ? "at the fence, floor or ceiling" : "at the fence or ceiling";
  return std::nullopt;
}

Verdict Supervisor::judge(const Observation& observation) {
  if (let_go_) return {.action = Verdict::Action::kLetGo, .state = "let go: " + result_->reason};
  if (result_) return stop_then_land(observation);
  if (auto found = fault(observation)) {
    last_fault_ = std::move(*found);
    hold_until_s_ = now_s_ + kSettle_s;
  }
  if (now_s_ < hold_until_s_) {
    held_s_ += step_s_;
    trouble_s_ += step_s_;
    if (trouble_s_ > kLongestHold_s) end(Ending::kAborted, last_fault_);
    return {.state = "holding: " + last_fault_};
  }
  trouble_s_ = std::max(trouble_s_ - step_s_ / 2, 0.0);
  return {.command = envelope_.restrain(command_.value_or(Command()), *observation.estimate),
          .state = "flying"};
}

Verdict Supervisor::stop_then_land(const Observation& observation) const {
  const double stopping_s = now_s_ - start_s_ - result_->duration_s;
  const bool still = !has_usable_pose(observation) || observation.estimate->velocity_W.norm() < kStopped_m_s;
  if (stopping_s > (still ? kShortestStop_s : kLongestStop_s) && observation.control == Control::kOurs) {
    return {.action = Verdict::Action::kLand, .state = "landing: " + result_->reason};
  }
  return {.state = "stopping: " + result_->reason};
}

}  // namespace whimbrel
