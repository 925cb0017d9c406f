#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <thread>

#include "whimbrel/link/lidar/session.h"

namespace whimbrel::rplidar {

// One turn of the lidar, in its own angles.
struct Turn {
  std::vector<Sample> samples;  // In the order of time.
  Mode mode;
  std::chrono::steady_clock::time_point ended;
};

// Reads a lidar on a thread of its own. One that falls silent or is unplugged is opened again until it works.
class Device {
 public:
  // DEVICE or DEVICE:BAUD. It throws as `Session` does.
  explicit Device(const std::string& address);

  // The newest whole turn, once. It never waits.
  std::optional<Turn> take();

 private:
  void run(const std::stop_token& stop);
  void read_turns(const std::stop_token& stop);

  std::string device_;
  std::unique_ptr<Session> session_;
  std::mutex mutex_;
  std::optional<Turn> newest_;
  std::jthread thread_;  // Last, so that it stops first.
};

}  // namespace whimbrel::rplidar
