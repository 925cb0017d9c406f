#pragma once

#include <cstdint>
#include <string>

namespace whimbrel::mavlink {

// What differs between the autopilots, as data.
struct Firmware {
  const char* name;
  uint32_t guided_mode;  // The heartbeat's custom mode in which it obeys set-points.
  uint32_t land_mode;
  const char* hover_thrust_parameter;

  std::string mode_name(uint32_t custom_mode) const;
};

// PX4 keeps its main mode in the third byte and the sub-mode in the fourth.
inline constexpr Firmware kArduPilot{"ArduPilot", 4, 9, "MOT_THST_HOVER"};
inline constexpr Firmware kPx4{"PX4", 6 << 16, 4 << 16 | 6 << 24, "MPC_THR_HOVER"};

}  // namespace whimbrel::mavlink
