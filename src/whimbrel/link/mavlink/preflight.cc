// What must hold before MavlinkVehicle sends its first command that moves anything.

#include <fmt/ranges.h>

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/link/mavlink/mavlink_vehicle.h"
#include "whimbrel/link/mavlink/set_points.h"

namespace whimbrel::mavlink {
namespace {

constexpr double kListen_s = 6;
constexpr double kSettledAfterBoot_s = 75;

}  // namespace

void MavlinkVehicle::await_own_checks(Lock& lock) {
  const auto located = [&] { return vehicle().estimate() && now_s() < vehicle().estimate()->time_s + 0.5; };
  const auto ready = [&] {
    check_still_wanted();
    return located() && (vehicle().armed || vehicle().ready_to_arm != false);
  };
  const double deadline_s = now_s() + std::max(kSettledAfterBoot_s - vehicle().boot_s.value_or(0), kListen_s);
  if (!ready() && !lockstep()) log_info(fmt::format("waiting for {}'s pre-flight checks", firmware().name));
  while (!await(lock, 2, ready)) {
    if (now_s() > deadline_s) {
      const std::string reason = session_.said_since(now_s() - kListen_s);
      if (reason.empty() && located()) return;  // An older PX4 gives its reason only when it refuses to arm.
      throw JobError("{} fails its pre-flight checks: {}", firmware().name,
                     reason.empty() ? "it has no position" : reason);
    }
    if (lockstep() && now_s() < deadline_s - kListen_s) continue;  // A simulated boot is no news.
    session_.invite_text();
    session_.command(MAV_CMD_RUN_PREARM_CHECKS, {});
  }
}

void MavlinkVehicle::read_thrust_parameters(Lock& lock, int most_tries) {
  auto missing = thrust_parameters(firmware());
  const auto all_known = [&] {
    std::erase_if(missing, [&](const std::string& name) { return vehicle().parameters.contains(name); });
    return missing.empty();
  };
  for (int tries = 0; tries < most_tries && !all_known(); ++tries) {
    for (const std::string& name : missing) session_.ask_parameter(name);
    await(lock, kWaitForAnswer_s / 2, all_known);
  }
}

void MavlinkVehicle::check_before_arming(Lock& lock, bool needs_thrust) {
  // Long enough to hear the heartbeat of any other vehicle, and this one's own checks.
  await(lock, connected_s_ + 1.5 - now_s(), [&] { return cancelled_; });
  await_own_checks(lock);
  read_thrust_parameters(lock, needs_thrust ? kMostTries : 3);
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

}  // namespace whimbrel::mavlink
