#pragma once

#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "whimbrel/core/environment.h"
#include "whimbrel/lab/takeoff/conditions.h"
#include "whimbrel/lab/takeoff/rewards.h"
#include "whimbrel/skills/takeoff/wiring.h"

namespace whimbrel::takeoff {

// A recipe's `task` and `fly` sections, for one vehicle.
struct Task {
  static Task parse(const Config& recipe, const Airframe& airframe, std::optional<double> gust_m_s);

  Airframe airframe;
  Options options;
  double gust_m_s = kStudyGustMS;
  double episode_s = 12;
  bool randomise = true;
  bool study_reward = false;
  Costs costs;
};

// Take-offs from flat ground. An episode ends once the goal has been held for five seconds.
class TakeoffEnvironment : public Environment {
 public:
  TakeoffEnvironment(Task task, int copies, Random random);

  Sizes sizes() const override { return sizes_; }
  void restart(int copy, std::span<float> row) override;
  void step(std::span<const float> actions, std::span<float> rows, std::span<float> rewards,
            std::span<Ending> endings) override;

  // The take-offs that have ended since the last call, each with its copy. Drills are left out.
  std::vector<std::pair<int, Episode>> take_finished() { return std::exchange(finished_, {}); }

 private:
  struct Flight {
    Conditions conditions;
    Estimator estimator;
    Episode episode;
    int steps = 0;
    int delay_ticks = 0;
    Vec3 earlier_wind_W = Vec3::Zero();
    std::array<float, kMaxRotors> action{};
  };

  struct Copy {
    std::unique_ptr<Wiring> wiring;
    std::optional<Flight> flight;
    std::vector<Command> commands;  // Those still on their way, by step.
    uint64_t episodes = 0;
  };

  void deliver(int copy, int tick);
  void write_row(int copy, const BodyState& state, std::span<float> row);
  bool has_failed(int copy, const BodyState& state) const;

  Task task_;
  Random random_;
  Fleet fleet_;
  Sizes sizes_;
  double step_s_;
  int ticks_;  // Of physics, in a step.
  std::vector<Copy> copies_;
  std::vector<std::pair<int, Episode>> finished_;
};

}  // namespace whimbrel::takeoff
