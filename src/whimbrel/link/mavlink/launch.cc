// Launching and landing: the parts of MavlinkVehicle that wait for the autopilot's answers.

#include <fmt/ranges.h>

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/link/mavlink/mavlink_vehicle.h"
#include "whimbrel/link/mavlink/set_points.h"

namespace whimbrel::mavlink {
namespace {

// With a fifth of all messages lost each way, twelve tries fail five times in a million.
constexpr int kMostTries = 12;
constexpr int kMostRefusals = 3;
constexpr double kWaitForAnswer_s = 0.5;
constexpr double kWaitForHeartbeat_s = 6;
constexpr double kSettledAfterBoot_s = 75;
constexpr float kUnset = std::numeric_limits<float>::quiet_NaN();

const char* name_of(MAV_RESULT result) {
  switch (result) {
    case MAV_RESULT_TEMPORARILY_REJECTED:
      return "temporarily rejected";
    case MAV_RESULT_DENIED:
      return "denied";
    case MAV_RESULT_UNSUPPORTED:
      return "unsupported";
    default:
      return "failed";
  }
}

std::string or_else(const std::string& text, const char* fallback) { return text.empty() ? fallback : text; }

}  // namespace

void MavlinkVehicle::launch(double height_m) {
  Lock lock(mutex_);
  if (options_.shadow) throw JobError("a vehicle that is only shadowed cannot be launched");
  check_before_arming(lock, height_m == 0);
  const bool flying = vehicle().airborne();
  if (!flying) place_origin();
  yaw_rad_ = yaw_of(vehicle().estimate()->X_WB.rotation);
  try {
    take_control(lock);
    if (!vehicle().armed) arm(lock);
    if (!flying && height_m > 0) climb(lock, std::max(height_m, options_.least_launch_height_m));
  } catch (const JobError& error) {
    if (!landing_) command_.reset();
    // A command whose answer was lost may yet arm the vehicle, or send it up with no one to fly it.
    const bool refused =
        session_.answer(MAV_CMD_COMPONENT_ARM_DISARM).value_or(MAV_RESULT_ACCEPTED) != MAV_RESULT_ACCEPTED;
    if (flying || (refused && !vehicle().armed)) throw;
    try {
      land(lock);
    } catch (const JobError& worse) {
      throw JobError("{}. It may still be armed: {}", error.what(), worse.what());
    }
    throw;
  }
  set(VelocityCommand());
}

// A refusal is tried again, because its reason travels in a message of its own that may be lost, and because
// the command may have been carried out already, with its first answer lost.
void MavlinkVehicle::request(Lock& lock, const Request& order, const std::function<void()>& before_each_try) {
  const double start_s = now_s();
  std::optional<MAV_RESULT> refusal;
  for (int tries = 0, refusals = 0; tries < kMostTries && refusals < kMostRefusals; ++tries) {
    before_each_try();
    if (order.done()) return;
    session_.command(order.id, order.parameters, tries);
    await(lock, kWaitForAnswer_s, [&] { return order.done() || session_.answer(order.id); });
    const auto answer = session_.answer(order.id);
    if (order.done() || answer == MAV_RESULT_ACCEPTED) return;
    if (!answer) continue;
    refusal = answer;
    ++refusals;
    session_.invite_text();
    if (await(lock, 1, order.done)) return;
  }
  if (!refusal) {
    throw JobError("{} did not answer {} requests to {}; {}", firmware().name, kMostTries, order.action,
                   session_.why_no_answer());
  }
  throw JobError("{} refused to {} ({}): {}", firmware().name, order.action, name_of(*refusal),
                 or_else(session_.said_since(start_s), "it gave no reason"));
}

void MavlinkVehicle::check_still_wanted() const {
  if (let_go_) throw JobError("the pilot or a failsafe took over during the launch");
  if (cancelled_) throw JobError("the launch was cancelled");
  if (lost_s_) throw JobError("the link was lost during the launch");
}

void MavlinkVehicle::check_before_arming(Lock& lock, bool needs_thrust) {
  const auto ready = [&] {
    check_still_wanted();
    const auto estimate = vehicle().estimate();
    return estimate && now_s() < estimate->time_s + 0.5 &&
           (vehicle().armed || vehicle().ready_to_arm != false);
  };
  // Long enough to hear the heartbeat of any other vehicle, and this one's own checks.
  await(lock, connected_s_ + 1.5 - now_s(), [&] { return cancelled_; });
  const double start_s = now_s();
  const double patience_s = std::max(kSettledAfterBoot_s - vehicle().boot_s.value_or(0), 6.0);
  if (!ready() && !lockstep()) log_info(fmt::format("waiting for {}'s pre-flight checks", firmware().name));
  while (!await(lock, 2, ready)) {
    if (now_s() > start_s + patience_s) {
      throw JobError("{} fails its pre-flight checks: {}", firmware().name,
                     or_else(session_.said_since(now_s() - 6),
                             vehicle().estimate() ? "it gave no reason" : "it has no position"));
    }
    // This makes it say what is wrong.
    if (lockstep() && now_s() < start_s + patience_s - 6) continue;
    session_.invite_text();
    session_.command(MAV_CMD_RUN_PREARM_CHECKS, {});
  }

  // Only a skill that lifts off by itself is sure to need these, so only that one is worth a wait.
  for (int tries = 0; tries < (needs_thrust ? kMostTries : 3); ++tries) {
    auto missing = thrust_parameters(firmware());
    const auto all_known = [&] {
      std::erase_if(missing, [&](const std::string& name) { return vehicle().parameters.contains(name); });
      return missing.empty();
    };
    if (all_known()) break;
    for (const std::string& name : missing) session_.ask_parameter(name);
    await(lock, kWaitForAnswer_s / 2, all_known);
  }
  if (const auto problem = why_no_attitude_control(vehicle()); problem && needs_thrust) {
    throw JobError("not arming: {}", *problem);
  }
  if (lockstep() && std::abs(*vehicle().boot_s - now_s()) > 2) {
    throw InputError("the autopilot on {} is not the one that the simulation serves: their clocks differ",
                     options_.name);
  }
  if (session_.candidates().size() > 1) {
    throw InputError("there are several vehicles on {}: systems {}; choose one by adding ?system=ID",
                     options_.name, fmt::join(session_.candidates(), ", "));
  }
}

void MavlinkVehicle::take_control(Lock& lock) {
  const bool px4 = &firmware() == &kPx4;
  const auto keep_holding = [&] {
    check_still_wanted();
    if (px4) set(VelocityCommand());
  };
  // PX4 enters its mode only while set-points are flowing.
  keep_holding();
  if (px4) await(lock, 0.5, [&] { return cancelled_; });

  const auto entered = [&] { return vehicle().mode == firmware().guided_mode; };
  const auto mode = static_cast<float>(firmware().guided_mode >> (px4 ? 16 : 0));
  const std::string action = "enter " + firmware().mode_name(firmware().guided_mode);
  const double start_s = now_s();
  request(lock, {action.c_str(), MAV_CMD_DO_SET_MODE, {MAV_MODE_FLAG_CUSTOM_MODE_ENABLED, mode}, entered},
          keep_holding);
  while (!entered()) {
    if (now_s() > start_s + 2 * kWaitForHeartbeat_s) {
      throw JobError("{} did not {}: {}", firmware().name, action,
                     or_else(session_.said_since(start_s), "it gave no reason"));
    }
    keep_holding();
    await(lock, kWaitForAnswer_s, entered);
  }
  in_control_ = true;
}

void MavlinkVehicle::arm(Lock& lock) {
  request(lock, {"arm", MAV_CMD_COMPONENT_ARM_DISARM, {1}, [&] { return vehicle().armed; }}, [&] {
    check_still_wanted();
    if (command_) set(VelocityCommand());
  });
}

void MavlinkVehicle::climb(Lock& lock, double height_m) {
  const double start_s = now_s();
  const double goal_z_m = vehicle().estimate()->X_WB.position.z() + height_m;
  const auto to_go_m = [&] { return goal_z_m - vehicle().estimate()->X_WB.position.z(); };
  const bool px4 = &firmware() == &kPx4;
  if (!px4) {
    const Request take_off{
        "take off", MAV_CMD_NAV_TAKEOFF, {0, 0, 0, 0, 0, 0, static_cast<float>(height_m)}, [&] {
          return vehicle().airborne();
        }};
    request(lock, take_off, [&] { check_still_wanted(); });
  }
  while (!vehicle().airborne() || to_go_m() > 0.1 + 0.05 * height_m) {
    check_still_wanted();
    if (now_s() > vehicle().estimate()->time_s + 1) throw JobError("the pose went stale during the take-off");
    if (now_s() > start_s + 20 + 2 * height_m) {
      throw JobError("{} did not climb to {} m: {}", firmware().name, height_m,
                     or_else(session_.said_since(start_s), "it gave no reason"));
    }
    // PX4's own take-off is a mode, from which we would have to take control a second time.
    if (px4) set(VelocityCommand{.velocity_W = {0, 0, std::clamp(to_go_m(), 0.3, 1.5)}});
    await(lock, 0.05, [] { return false; });
  }
  check_still_wanted();
}

void MavlinkVehicle::land() {
  Lock lock(mutex_);
  land(lock);
}

void MavlinkVehicle::land(Lock& lock) {
  cancelled_ = true;
  if (!in_control_ || let_go_ || landing_) return;
  landing_ = true;
  try {
    command_landing(lock);
  } catch (const JobError&) {
    landing_ = false;
    throw;
  }
}

// The command to land changes the mode, and would override a pilot whose own change we have not yet heard
// of. So each try waits for a new heartbeat.
void MavlinkVehicle::command_landing(Lock& lock) {
  const auto settled = [&] { return land_mode_seen_ || let_go_; };
  const auto hear_mode = [&] {
    const double asked_s = now_s();
    while (!settled() && vehicle().heartbeat_s <= asked_s) {
      if (now_s() > asked_s + kWaitForHeartbeat_s) throw JobError("the link was lost before the landing");
      set(VelocityCommand());
      session_.command(MAV_CMD_REQUEST_MESSAGE, {MAVLINK_MSG_ID_HEARTBEAT});
      await(lock, 0.2, [&] { return vehicle().heartbeat_s > asked_s; });
    }
  };
  const float here = &firmware() == &kPx4 ? kUnset : 0;
  request(lock, {"land", MAV_CMD_NAV_LAND, {0, 0, 0, here, here, here, here}, settled}, hear_mode);
  command_.reset();
}

}  // namespace whimbrel::mavlink
