#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/findings.h"

namespace whimbrel {

// Times are on the vehicle's clock.
struct FlownLeg {
  bool reached() const { return outcome == "reached"; }
  double start_s() const { return begin_s.value_or(0) + hand_over_s; }
  double end_s() const { return start_s() + duration_s; }

  std::string name;
  std::string outcome = "not flown";  // Or one of a flight's.
  std::string reason;
  std::optional<double> begin_s;  // Of its hand-over, or of the launch.
  double hand_over_s = 0;
  double duration_s = 0;  // Flown by its skill.
  double held_s = 0;
};

struct MissionResult {
  // What the vehicle believes can be wrong, so whoever knows the truth has the last word. A collision ended
  // the last leg that began. `fault_of_arrival` is empty for a leg that truly arrived.
  void judge(const std::optional<std::string>& collision,
             const std::function<std::string(size_t leg)>& fault_of_arrival);

  // The reason names each leg that failed.
  std::string outcome() const;
  std::string reason() const;

  double duration_s() const;        // From the end of the launch, without the landing.
  int leg_at(double time_s) const;  // Counted from 1; 0 if there are no legs.

  Table table() const;
  nlohmann::ordered_json json() const;

  std::vector<FlownLeg> legs;
};

}  // namespace whimbrel
