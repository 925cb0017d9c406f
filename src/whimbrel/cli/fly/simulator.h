#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/cli/vehicle_links.h"
#include "whimbrel/core/findings.h"
#include "whimbrel/flight/flight.h"

namespace whimbrel {

// The part of `fly`'s command line that says which flight is meant.
struct Route {
  std::string skill;
  uint64_t seed = 0;
  std::vector<double> start;
  std::vector<double> target;
  std::optional<double> speed_m_s;
};

struct Flown {
  std::string outcome;  // reached, collided, timeout or aborted
  std::string reason;
  double duration_s = 0;
  std::vector<Estimate> true_path;  // Empty on a real vehicle.
  std::vector<Section> sections;
};

// All that `fly` knows of the built-in simulator, which an onboard build leaves out.
class Simulator {
 public:
  Simulator() = default;
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;
  virtual ~Simulator() = default;

  virtual void declare(Arguments& arguments) = 0;

  virtual std::string world() const = 0;  // As --world gave it.

  // The first call makes it.
  virtual const Scenario& scenario(const Route& route, const Needs& needs) = 0;

  // The scenario's goal. If no scenario was made, it is empty, and any option that describes one is refused.
  virtual std::optional<Goal> goal() const = 0;

  virtual Flown fly(std::shared_ptr<Skill> skill, const FlightOptions& options) = 0;
};

inline std::unique_ptr<Simulator>& simulator() {
  static std::unique_ptr<Simulator> built_in;
  return built_in;
}

}  // namespace whimbrel
