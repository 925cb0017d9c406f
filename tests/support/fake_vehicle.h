#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <opencv2/core.hpp>
#include <vector>

#include "whimbrel/core/vehicle.h"

namespace whimbrel {

// A point that follows velocity commands with a lag, on a fake clock. It keeps its last command for ever.
class FakeVehicle : public Vehicle {
 public:
  struct Sent {
    double time_s;
    Command command;
  };

  bool lockstep() const override { return is_lockstep; }
  double now_s() const override { return time_s; }

  void wait_until(double until_s) override {
    if (on_wait) on_wait();
    const std::scoped_lock lock(mutex_);
    for (; time_s < until_s - 1e-9; time_s = time_s + kStep_s) {
      state.velocity_W += (wanted_W_ - state.velocity_W) * kStep_s / 0.3;
      state.X_WB.position += state.velocity_W * kStep_s;
    }
  }

  Observation observe() override {
    const std::scoped_lock lock(mutex_);
    state.time_s = time_s;
    cv::Mat rgb(8, 8, CV_8UC3);
    noise_.fill(rgb, cv::RNG::UNIFORM, 0, 256);
    Observation observation{.time_s = time_s,
                            .estimate = state,
                            .frame = Frame{time_s, rgb, {8, 8}, state.X_WB},
                            .battery_fraction = 0.9,
                            .airborne = state.X_WB.position.z() > 0.05};
    if (has_lidar)
      observation.scan = {time_s, std::vector<Scan::Beam>(360, {.distance_m = 2}), 40, state.X_WB};
    if (tamper) tamper(observation);
    return observation;
  }

  void launch(double height_m) override {
    launched = true;
    if (on_launch) on_launch();
    const std::scoped_lock lock(mutex_);
    state.X_WB.position.z() = std::max(state.X_WB.position.z(), height_m);
  }

  void send(const Command& command) override {
    sent.push_back({time_s, command});
    if (const auto* velocity = std::get_if<VelocityCommand>(&command)) wanted_W_ = velocity->velocity_W;
  }

  void land() override {
    const std::scoped_lock lock(mutex_);
    speed_at_landing_m_s = state.velocity_W.norm();
    landing_s = time_s;
    landing = true;
    wanted_W_ = {0, 0, -1};
  }

  void announce(const std::string& text) override { announced.push_back(text); }

  bool is_lockstep = true;
  bool has_lidar = false;
  std::function<void(Observation&)> tamper;
  std::function<void()> on_launch;
  std::function<void()> on_wait;

  std::atomic<double> time_s = 0;
  Estimate state;
  std::atomic<bool> launched = false;
  std::atomic<bool> landing = false;
  double landing_s = 0;
  double speed_at_landing_m_s = 0;
  std::vector<Sent> sent;
  std::vector<std::string> announced;

 private:
  static constexpr double kStep_s = 0.001;

  std::mutex mutex_;
  cv::RNG noise_;
  Vec3 wanted_W_ = Vec3::Zero();
};

}  // namespace whimbrel
