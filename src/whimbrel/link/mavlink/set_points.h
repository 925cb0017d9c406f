#pragma once

#include "whimbrel/core/command.h"
#include "whimbrel/link/mavlink/session.h"

namespace whimbrel::mavlink {

// The parameters that say what the autopilot makes of a thrust.
std::vector<std::string> thrust_parameters(const Firmware& firmware);

// Empty if the autopilot is set up to take thrust and attitude; otherwise the cause and its cure.
std::optional<std::string> why_no_attitude_control(const Telemetry& vehicle);

// Throws JobError if the autopilot cannot take this command.
void check_command(const Telemetry& vehicle, const Command& command);

// A velocity command must have its yaw. Left without one, ArduPilot would turn to face along its track.
void send_set_point(Session& session, const Command& command);

}  // namespace whimbrel::mavlink
