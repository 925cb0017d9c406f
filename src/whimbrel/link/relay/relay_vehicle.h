#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "whimbrel/core/pose_history.h"
#include "whimbrel/core/vehicle.h"
#include "whimbrel/link/camera/frame_source.h"

namespace whimbrel {

// A vehicle that is flying already, whose readings and velocities another program carries, such as a ROS
// node. It can neither arm nor land, so fly it with `land_at_end` off. Any thread may feed it.
class RelayVehicle : public Vehicle {
 public:
  using Clock = std::function<double()>;
  using Sender = std::function<void(const Vec3& velocity_W, double yaw_rate_rad_s)>;

  RelayVehicle(Clock clock, Sender sender) : clock_(std::move(clock)), sender_(std::move(sender)) {}

  void feed(const Estimate& estimate);
  void feed(Picture picture);

  // These are paired with the pose at their time, and dropped if that is unknown.
  void feed(Range range, bool forward);
  void feed(Scan scan);

  // Gives the pictures that were fed. It must not outlive this.
  std::unique_ptr<FrameSource> camera();

  // From now on nothing waits for the clock, which may have stopped.
  void interrupt() { interrupted_ = true; }
  const std::atomic<bool>* interrupted() const { return &interrupted_; }

  bool lockstep() const override { return false; }
  double now_s() const override { return clock_(); }
  void wait_until(double time_s) override;
  Observation observe() override;
  void launch(double height_m) override;
  void send(const Command& command) override;
  void land() override { send(VelocityCommand{}); }

 private:
  class Pictures;

  Clock clock_;
  Sender sender_;
  std::atomic<bool> interrupted_ = false;

  std::mutex mutex_;
  Observation newest_;
  PoseHistory history_;
  std::optional<Picture> picture_;
};

}  // namespace whimbrel
