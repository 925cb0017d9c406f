#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/cli/vehicle_links.h"
#include "whimbrel/core/findings.h"
#include "whimbrel/flight/mission_file.h"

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
  MissionResult mission;  // It has no legs if this was no mission.
};

inline Flown flown_mission(const MissionResult& result) {
  return {.outcome = result.outcome(),
          .reason = result.reason(),
          .duration_s = result.duration_s(),
          .mission = result};
}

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
  virtual const Scenario& scenario(const Route& route, const Mission& mission) = 0;

  virtual Places places() const = 0;  // Those of a mission's scenario, if one was made.

  // The scenario's goal. If no scenario was made, it is empty, and any option that describes one is refused.
  virtual std::optional<Goal> goal() const = 0;

  // Makes the next flight write the scenario's world, true path and wind for the live view.
  virtual void write_truth(const fs::path& file) = 0;

  virtual Flown fly(std::shared_ptr<Skill> skill, const FlightOptions& options) = 0;
  virtual Flown fly(const Mission& mission, const FlightOptions& options) = 0;

  virtual void draw_poster(const Mission& mission, const Flown& flown, const fs::path& log_folder,
                           const fs::path& file) const = 0;
};

inline std::unique_ptr<Simulator>& simulator() {
  static std::unique_ptr<Simulator> built_in;
  return built_in;
}

}  // namespace whimbrel
