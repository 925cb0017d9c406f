#pragma once

#include <memory>

#include "whimbrel/core/vehicle.h"
#include "whimbrel/link/mavlink/address.h"
#include "whimbrel/link/mavlink/simulation.h"

namespace whimbrel::mavlink {

struct LinkOptions {
  std::string name;           // For messages: the address as the user wrote it.
  std::optional<int> system;  // Empty takes the only multirotor on the link.
  std::optional<SigningKey> key;
  double pose_rate_hz = 50;
  bool shadow = false;  // Nothing is sent but heartbeats, text and requests for data.

  // The vehicle's place when it is first heard, and again when it is launched from the ground.
  Vec3 start_W = Vec3::Zero();
  double least_launch_height_m = 0;

  // If set, the vehicle is lockstep and runs on this simulation's clock.
  std::shared_ptr<Simulation> simulation;
  bool boots_now = false;  // The simulated autopilot has only just been started.
};

// An ArduPilot or PX4 multirotor, without a camera. Throws JobError if none is heard within ten seconds.
//
// It arms only in `launch` and never disarms. `land` returns once the autopilot has agreed, and throws
// JobError if it refuses; called during `launch`, it cancels that. After anyone else has changed the mode,
// `send` and `land` do nothing, for good. A command lasts half a second; then the vehicle is held for a few
// seconds, and then left to its failsafe.
std::unique_ptr<Vehicle> connect(std::unique_ptr<Port> port, const LinkOptions& options);

}  // namespace whimbrel::mavlink
