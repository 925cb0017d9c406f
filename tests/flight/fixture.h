#pragma once

#include <gmock/gmock.h>

#include <chrono>
#include <limits>
#include <thread>

#include "support/fake_vehicle.h"
#include "whimbrel/flight/flight.h"

namespace whimbrel {

// Flies east at 3 m/s, with ten decisions a second, until it is 60 m out.
class Eastward : public Skill {
 public:
  Needs needs() const override {
    return {.camera = Pinhole{8, 8},
            .launch_height_m = 2,
            .lidar = indoors,
            .indoors = indoors,
            .landing_search_s = landing_search_s};
  }

  Decision decide(const Observation& observation) override {
    Decision decision{
        .command = VelocityCommand{{3, 0, 0}}, .status = "cruising", .classes = {{"clear", 0.9F}}};
    if (observation.estimate->X_WB.position.x() > 60) decision.state = Decision::State::kArrived;
    if (tamper) tamper(observation, decision);
    decided_s = observation.time_s;
    return decision;
  }

  bool indoors = false;
  double landing_search_s = 0;
  std::atomic<double> decided_s = -1;
  std::function<void(const Observation&, Decision&)> tamper;
};

class Flight : public testing::Test {
 protected:
  static constexpr double kFault_s = 3;
  static constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

  FlightResult go() { return fly(vehicle, skill, goal, options); }

  void from_fault_on(const std::function<void(Observation&)>& change, double until_s = 1e9) {
    vehicle.tamper = [=](Observation& seen) {
      if (seen.time_s >= kFault_s && seen.time_s < until_s) change(seen);
    };
  }

  // The skill gets a thread of its own. Until the fault, the fake clock waits for it, however busy the
  // machine.
  void fly_in_real_time() {
    vehicle.is_lockstep = false;
    options.on_decision = [this](const Observation& seen, const Decision&) { answered_s_ = seen.time_s; };
    vehicle.on_wait = [this] {
      const double asked_s = vehicle.time_s - 0.09;
      if (vehicle.time_s > kFault_s - 0.01 || answered_s_ > asked_s) return;
      for (int wait = 0; wait < 100 && skill->decided_s < asked_s; ++wait)
        std::this_thread::sleep_for(kPause);
      std::this_thread::sleep_for(kPause);
    };
  }

  // How long after the fault the last moving command was replaced.
  double reaction_s() const {
    const auto moving = [](const FakeVehicle::Sent& sent) {
      const auto* velocity = std::get_if<VelocityCommand>(&sent.command);
      return velocity == nullptr || !velocity->velocity_W.isZero();
    };
    const auto last = std::find_if(vehicle.sent.rbegin(), vehicle.sent.rend(), moving);
    return last == vehicle.sent.rbegin() ? 1e9 : last.base()->time_s - kFault_s;
  }

  void expect_stop_then_landing(const std::string& reason, double within_s, double landing_within_s = 6) {
    const FlightResult result = go();
    EXPECT_EQ(result.ending, Ending::kAborted);
    EXPECT_EQ(result.reason, reason);
    EXPECT_THAT(reaction_s(), testing::AllOf(testing::Ge(-0.01), testing::Le(within_s)));
    EXPECT_TRUE(vehicle.landing);
    EXPECT_LT(vehicle.landing_s - kFault_s, landing_within_s);
    EXPECT_LT(vehicle.speed_at_landing_m_s, 0.6);
    EXPECT_LE(vehicle.sent.back().time_s, vehicle.landing_s);
  }

  FakeVehicle vehicle;
  std::shared_ptr<Eastward> skill = std::make_shared<Eastward>();
  Goal goal{.target_W = {60, 0}};
  FlightOptions options;

 private:
  static constexpr std::chrono::milliseconds kPause{20};

  double answered_s_ = -1;
};

}  // namespace whimbrel
