// Launching and landing.

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/link/mavlink/mavlink_vehicle.h"

namespace whimbrel::mavlink {
namespace {

constexpr double kWaitForHeartbeat_s = 6;
constexpr double kArmingDelay_s = 2;
constexpr float kUnset = std::numeric_limits<float>::quiet_NaN();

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

void MavlinkVehicle::check_still_wanted() const {
  if (let_go_) throw JobError("the pilot or a failsafe took over during the launch");
  if (cancelled_) throw JobError("the launch was cancelled");
  if (lost_s_) throw JobError("the link was lost during the launch");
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
      throw JobError("{} did not {}: {}", firmware().name, action, reason_since(start_s));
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
  // ArduPilot's motors ignore all commands for a while, and a skill must not think that it is flying them.
  if (&firmware() == &kArduPilot) await(lock, kArmingDelay_s, [&] { return cancelled_ || let_go_; });
  check_still_wanted();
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
      throw JobError("{} did not climb to {} m: {}", firmware().name, height_m, reason_since(start_s));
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
