#pragma once

#include <sys/types.h>

#include "whimbrel/core/files.h"
#include "whimbrel/link/sitl/back_end.h"

namespace whimbrel::sitl {

// What the autopilot must know of the simulated vehicle.
struct Setup {
  Autopilot autopilot = Autopilot::kArduPilot;
  double hover_thrust = 0.5;  // As a share of the top thrust.
  double max_range_m = 0;
};

// The parameters that fit the autopilot to that vehicle: a defaults file for ArduPilot, commands for PX4.
std::string parameters_for(const Setup& setup);

// A software-in-the-loop build that runs in a scratch folder, and no longer than this object.
class Process {
 public:
  struct Ports {
    int physics = 0;  // PX4 can use only those from 4560 to 4809.
    int mavlink = 0;  // It sends to this UDP port on loopback.
  };

  // Throws InputError if `program` is not such a build.
  Process(const fs::path& program, const Setup& setup, const Ports& ports);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Throws JobError, with the last of its output, if it has ended.
  void check_running();

 private:
  void start(const std::vector<std::string>& arguments);

  fs::path folder_;
  pid_t id_ = 0;
  bool ended_ = false;
};

}  // namespace whimbrel::sitl
