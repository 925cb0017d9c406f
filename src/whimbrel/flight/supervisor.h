#pragma once

#include <optional>
#include <string>

#include "whimbrel/flight/flight.h"
#include "whimbrel/flight/sensor_watch.h"

namespace whimbrel {

struct Verdict {
  enum class Action {
    kSend,
    kLand,
    kLetGo,  // Send nothing ever again: the pilot or the autopilot's failsafe is in charge.
  };
  Action action = Action::kSend;
  Command command;
  std::string state;
};

// Stands between the skill and the vehicle. It has no clock, thread or I/O of its own.
class Supervisor {
 public:
  Supervisor(Envelope envelope, const Needs& needs, double start_s);

  // Call it first at each tick. Returns whether the observation is fit to show to the skill.
  bool admit(Observation& observation);

  // A decision expires one period and a short grace after the observation that it was made from.
  void accept(const Decision& decision, double observed_s);

  // Stops the vehicle, then lands it. The first ending stands.
  void end(Ending ending, const std::string& reason);

  // Whether the skill is to look for a place to land, for which it has `Needs::landing_search_s`.
  bool wants_landing() const { return due_.has_value(); }

  Verdict judge(const Observation& observation);

  const std::optional<FlightResult>& result() const { return result_; }

 private:
  // An ending that waits for the skill to find a place to land.
  struct DueEnding {
    Ending ending;
    const char* reason;
    double latest_s;
  };

  void end_soon(Ending ending, const char* reason);
  void end_if_beyond_repair(const Observation& observation);
  std::optional<std::string> fault(const Observation& observation) const;
  Verdict stop_then_land(const Observation& observation) const;

  Envelope envelope_;
  SensorWatch sensors_;
  double lifetime_s_;
  double landing_search_s_;
  double start_s_;
  double now_s_;
  double step_s_ = 0;

  std::optional<std::string> sensor_fault_;
  std::optional<Command> command_;
  double expiry_s_;

  std::string last_fault_;
  double hold_until_s_;
  // It grows while holding and fades while flying, so a fault that comes and goes counts.
  double trouble_s_ = 0;
  double held_s_ = 0;
  double battery_low_for_s_ = 0;
  std::optional<DueEnding> due_;
  double link_lost_for_s_ = 0;
  bool let_go_ = false;
  std::optional<FlightResult> result_;
};

}  // namespace whimbrel
