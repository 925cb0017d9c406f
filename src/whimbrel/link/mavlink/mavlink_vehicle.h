#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "whimbrel/link/mavlink/session.h"

namespace whimbrel::mavlink {

// With a fifth of all messages lost each way, twelve tries fail five times in a million.
constexpr int kMostTries = 12;
constexpr double kWaitForAnswer_s = 0.5;

// See vehicle.h. In real time a thread of its own keeps the session going; in lockstep, whoever waits does.
class MavlinkVehicle : public Vehicle {
 public:
  MavlinkVehicle(std::unique_ptr<Port> port, const LinkOptions& options);
  ~MavlinkVehicle() override;

  bool lockstep() const override { return options_.simulation != nullptr; }
  double now_s() const override;
  void wait_until(double time_s) override;
  Observation observe() override;
  void launch(double height_m) override;
  void send(const Command& command) override;
  void land() override;
  void announce(const std::string& text) override;

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Condition = std::function<bool()>;

  // A command to the autopilot, which is done once it is accepted or its effect is seen.
  struct Request {
    const char* action;  // Completes "refused to ...".
    MAV_CMD id;
    std::array<float, 7> parameters;
    Condition done;
  };

  const Telemetry& vehicle() const { return *session_.vehicle(); }
  const Firmware& firmware() const { return vehicle().firmware; }

  void update();
  void watch_link();
  void watch_mode();
  void place_origin();
  void set(const Command& command);
  void stream();
  bool await(Lock& lock, double timeout_s, const Condition& condition);

  void request(Lock& lock, const Request& order, const std::function<void()>& before_each_try);
  std::string reason_since(double time_s) const;

  void check_before_arming(Lock& lock, bool needs_thrust);
  void await_own_checks(Lock& lock);
  void read_thrust_parameters(Lock& lock, int most_tries);

  void check_still_wanted() const;
  void take_control(Lock& lock);
  void arm(Lock& lock);
  void climb(Lock& lock, double height_m);
  void land(Lock& lock);
  void command_landing(Lock& lock);

  const LinkOptions options_;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable updated_;
  Session session_;

  double connected_s_ = 0;
  std::optional<Vec3> origin_W_;  // The autopilot's own origin.
  std::optional<double> lost_s_;  // When the link was last found dead.
  bool in_control_ = false;       // The autopilot has been seen in the mode that we asked for.
  bool was_armed_ = false;
  bool let_go_ = false;
  bool cancelled_ = false;
  bool landing_ = false;
  bool land_mode_seen_ = false;

  std::optional<Command> command_;
  double commanded_s_ = 0;
  double streamed_s_ = 0;
  double mode_asked_s_ = 0;
  double lift_off_asked_s_ = -1;
  double yaw_rad_ = 0;

  std::jthread thread_;  // Last, so that it stops first.
};

}  // namespace whimbrel::mavlink
