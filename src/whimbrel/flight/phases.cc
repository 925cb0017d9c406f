#include "whimbrel/flight/phases.h"

#include <chrono>
#include <future>
#include <utility>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/flight/sensor_watch.h"
#include "whimbrel/flight/ticker.h"

namespace whimbrel {
namespace {

constexpr double kWaitForPose_s = 60;  // An autopilot that has just booted needs most of this.
constexpr double kWaitForSensors_s = 10;
constexpr double kBatteryReserve = 0.1;
constexpr double kLongestLanding_s = 400;  // From the usual ceiling, at an autopilot's slowest.

void report(const FlightOptions& options, const Observation& observation, const std::string& state) {
  if (options.on_tick) options.on_tick({observation, std::nullopt, state});
}

// Arming and climbing can take a minute, all of which the user must be able to interrupt.
void launch_while_watching(Vehicle& vehicle, double height_m, const FlightOptions& options) {
  auto launched = std::async(std::launch::async, [&] { vehicle.launch(height_m); });
  const std::chrono::duration<double> period(1 / Ticker::kFewestTicksPerS);
  bool cancelled = false;
  while (launched.wait_for(period) != std::future_status::ready) {
    // Nothing is reported from the ground, so a refusal leaves no log in the way of the next try.
    if (const Observation seen = vehicle.observe(); seen.airborne) report(options, seen, "launching");
    if (is_interrupted(options) && !std::exchange(cancelled, true)) vehicle.land();
  }
  launched.get();
}

}  // namespace

Observation await_sensors(Vehicle& vehicle, const Needs& needs, const FlightOptions& options) {
  SensorWatch sensors(needs, vehicle.lockstep());
  double pose_missing_s = 0;
  bool told = vehicle.lockstep();
  for (Ticker ticker(vehicle, needs.decisions_per_s);; ticker.wait()) {
    if (is_interrupted(options)) throw JobError("interrupted before arming");
    Observation observation = vehicle.observe();
    if (observation.control == Control::kLinkLost) throw JobError("not arming: the link was lost");
    if (observation.control == Control::kPilot) throw JobError("not arming: the pilot has changed mode");
    const auto fault = sensors.check(observation);
    if (!fault) return observation;
    if (!has_usable_pose(observation)) pose_missing_s = ticker.elapsed_s();
    if (pose_missing_s > kWaitForPose_s) {
      throw JobError("not arming: {} after {} s; the autopilot needs a position fix{}", *fault,
                     kWaitForPose_s,
                     needs.indoors ? ", which indoors must come from optical flow or visual odometry" : "");
    }
    if (ticker.elapsed_s() - pose_missing_s > kWaitForSensors_s) {
      throw JobError("not arming: {} after {} s; check the {}", *fault, kWaitForSensors_s,
                     fault->find("lidar") == std::string::npos ? "camera" : "lidar");
    }
    if (ticker.elapsed_s() > 2 && !std::exchange(told, true)) log_info("waiting: " + *fault);
  }
}

void check_battery(const Observation& start, const Envelope& envelope) {
  const double least_battery = envelope.battery_fraction + kBatteryReserve;
  if (envelope.battery_fraction > 0 && start.battery_fraction.value_or(1) < least_battery) {
    throw JobError("not arming: the battery is at {:.0f}%, and a flight needs {:.0f}%",
                   100 * *start.battery_fraction, 100 * least_battery);
  }
  if (!start.battery_fraction && !envelope.simulated) {
    log_warning("the vehicle does not report its battery, so only its own failsafe guards that");
  }
}

Envelope check_before_arming(Vehicle& vehicle, const Needs& needs, const Goal& goal,
                             const FlightOptions& options) {
  const Observation start = await_sensors(vehicle, needs, options);
  Envelope envelope =
      Envelope::plan(options.limits, Departure::of(start, needs), goal, needs, vehicle.lockstep());
  envelope.require_room_for(goal, needs);
  check_battery(start, envelope);
  return envelope;
}

std::optional<std::string> launch(Vehicle& vehicle, const Needs& needs, const FlightOptions& options) {
  const bool was_on_ground = !vehicle.observe().airborne;
  try {
    vehicle.lockstep() ? vehicle.launch(needs.launch_height_m)
                       : launch_while_watching(vehicle, needs.launch_height_m, options);
    return std::nullopt;
  } catch (const std::exception& error) {
    // A vehicle that was in the air and refused us is still the pilot's, and must not be landed.
    if (!was_on_ground || !vehicle.observe().airborne) throw;
    return is_interrupted(options) ? "interrupted" : error.what();
  }
}

void land(Vehicle& vehicle, const FlightOptions& options, FlightResult& result) {
  const std::string state = "landing: " + result.reason;
  const auto fail = [&](const std::string& problem) {
    result.ending = Ending::kAborted;
    result.reason += "; " + problem;
  };
  try {
    vehicle.land();
  } catch (const JobError& error) {
    return fail(fmt::format("it would not land, so take over: {}", error.what()));
  }
  for (Ticker ticker(vehicle); ticker.elapsed_s() < kLongestLanding_s; ticker.wait()) {
    const Observation observation = vehicle.observe();
    report(options, observation, state);
    if (options.should_stop && options.should_stop()) return;
    if (!observation.airborne) return;
    if (observation.control == Control::kLinkLost) return fail("the link was lost while it landed");
    if (observation.control == Control::kPilot) return;
  }
  fail("it has not landed, so take over");
}

}  // namespace whimbrel
