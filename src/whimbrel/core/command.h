#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "whimbrel/core/frames.h"

namespace whimbrel {

// The default value holds the vehicle where it is.
struct VelocityCommand {
  Vec3 velocity_W = Vec3::Zero();
  std::optional<double> yaw_rad;  // Empty keeps the heading.
};

struct AttitudeCommand {
  Quat q_WB = Quat::Identity();
  double thrust_over_weight = 1;  // 1 hovers. Each vehicle turns it into its own throttle.
};

// Each rotor's speed as a share of its top speed. Only the simulator accepts it.
struct MotorCommand {
  std::vector<double> speeds;
};

using Command = std::variant<VelocityCommand, AttitudeCommand, MotorCommand>;

}  // namespace whimbrel
