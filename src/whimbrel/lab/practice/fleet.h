#pragma once

#include <memory>

#include "whimbrel/lab/lab.h"
#include "whimbrel/lab/practice/policy.h"

namespace whimbrel::practice {

// One scenario, launched, with every sensor giving readings.
class Flight {
 public:
  Flight(Scenario scenario, const Needs& needs);

  const Scenario& scenario() const { return scenario_; }
  const Observation& observation() const { return observation_; }
  const Body& truth() const { return vehicle_.truth(); }
  double flown_s() const { return vehicle_.now_s() - start_s_; }

  void advance(const VelocityCommand& command, double duration_s);

 private:
  Scenario scenario_;
  SimVehicle vehicle_;
  Observation observation_;
  double start_s_ = 0;
};

// Many flights of one skill's scenarios, stepped together on all threads, for reinforcement learning.
class FlightFleet {
 public:
  enum class Ending : uint8_t { kNone, kFailed, kTruncated, kReached };

  // Each holds one row for each copy.
  struct Batch {
    std::span<uint8_t> images;
    std::span<float> states;
    std::span<float> scans;  // Empty without a lidar.
    std::span<float> rewards;
    std::span<Ending> endings;
  };

  // Its worlds are never those of an evaluation, whatever the seeds.
  FlightFleet(const std::string& skill, ScenarioRequest request, int copies, cv::Size image_size);
  FlightFleet(const FlightFleet&) = delete;
  FlightFleet& operator=(const FlightFleet&) = delete;
  ~FlightFleet() = default;

  const Needs& needs() const { return needs_; }
  size_t copies() const { return copies_.size(); }

  // A copy that has not begun, or whose ending is not kNone, ignores its action and starts its next flight.
  void advance(std::span<const float> actions, const Batch& batch);

 private:
  struct Copy {
    std::unique_ptr<Flight> flight;
    int flights = 0;
  };

  void restart(size_t index);
  std::pair<float, Ending> step(Flight& flight, std::span<const float> action) const;

  const Lab& lab_;
  Needs needs_;
  ScenarioRequest request_;
  std::vector<Copy> copies_;
};

}  // namespace whimbrel::practice
