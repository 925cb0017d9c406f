#include "whimbrel/link/mavlink/set_points.h"

#include <algorithm>

#include "whimbrel/core/error.h"

namespace whimbrel::mavlink {
namespace {

constexpr int kThrustAsThrust = 1 << 3;  // In GUID_OPTIONS.

void send_velocity(Session& session, const VelocityCommand& command) {
  const Ned velocity = to_ned(command.velocity_W);
  mavlink_set_position_target_local_ned_t target{};
  target.coordinate_frame = MAV_FRAME_LOCAL_NED;
  target.type_mask = POSITION_TARGET_TYPEMASK_X_IGNORE | POSITION_TARGET_TYPEMASK_Y_IGNORE |
                     POSITION_TARGET_TYPEMASK_Z_IGNORE | POSITION_TARGET_TYPEMASK_AX_IGNORE |
                     POSITION_TARGET_TYPEMASK_AY_IGNORE | POSITION_TARGET_TYPEMASK_AZ_IGNORE |
                     POSITION_TARGET_TYPEMASK_YAW_RATE_IGNORE;
  target.vx = velocity.north;
  target.vy = velocity.east;
  target.vz = velocity.down;
  target.yaw = heading_of(command.yaw_rad.value());
  session.send_to_vehicle(mavlink_msg_set_position_target_local_ned_encode_status, target);
}

void send_attitude(Session& session, const AttitudeCommand& command) {
  const Telemetry& vehicle = *session.vehicle();
  double thrust = command.thrust_over_weight * vehicle.parameters.at(vehicle.firmware.hover_thrust_parameter);
  if (&vehicle.firmware == &kArduPilot && vehicle.parameters.at("ATC_ANGLE_BOOST") != 0) {
    // ArduPilot will divide by this cosine, but our thrust allows for the tilt already.
    thrust *= std::max(std::cos(tilt_of(vehicle.estimate()->X_WB.rotation)), 0.1);
  }
  mavlink_set_attitude_target_t target{};
  target.type_mask = ATTITUDE_TARGET_TYPEMASK_BODY_ROLL_RATE_IGNORE |
                     ATTITUDE_TARGET_TYPEMASK_BODY_PITCH_RATE_IGNORE |
                     ATTITUDE_TARGET_TYPEMASK_BODY_YAW_RATE_IGNORE;
  const NedAttitude attitude = to_ned(command.q_WB);
  for (size_t i = 0; i < attitude.q.size(); ++i) target.q[i] = attitude.q[i];
  target.thrust = std::clamp(thrust, 0.0, 1.0);
  session.send_to_vehicle(mavlink_msg_set_attitude_target_encode_status, target);
}

}  // namespace

std::vector<std::string> thrust_parameters(const Firmware& firmware) {
  if (&firmware == &kPx4) return {firmware.hover_thrust_parameter};
  return {firmware.hover_thrust_parameter, "GUID_OPTIONS", "ATC_ANGLE_BOOST"};
}

std::optional<std::string> why_no_attitude_control(const Telemetry& vehicle) {
  for (const std::string& name : thrust_parameters(vehicle.firmware)) {
    if (!vehicle.parameters.contains(name)) {
      return fmt::format("{} did not tell its parameter {}, which a thrust depends on", vehicle.firmware.name,
                         name);
    }
  }
  const double hover = vehicle.parameters.at(vehicle.firmware.hover_thrust_parameter);
  if (std::isnan(hover) || hover < 0.05 || hover > 0.9) {
    return fmt::format("{} is {:.2f}; set it to the thrust at which the vehicle hovers",
                       vehicle.firmware.hover_thrust_parameter, hover);
  }
  if (&vehicle.firmware == &kPx4) return {};
  const auto options = static_cast<int>(std::lround(vehicle.parameters.at("GUID_OPTIONS")));
  if ((options & kThrustAsThrust) != 0) return {};
  return fmt::format("ArduPilot would take a thrust for a climb rate; set its parameter GUID_OPTIONS to {}",
                     options | kThrustAsThrust);
}

void check_command(const Telemetry& vehicle, const Command& command) {
  bool finite = false;
  if (const auto* velocity = std::get_if<VelocityCommand>(&command)) {
    finite = std::isfinite(velocity->velocity_W.norm() + velocity->yaw_rad.value_or(0));
  } else if (const auto* attitude = std::get_if<AttitudeCommand>(&command)) {
    if (const auto problem = why_no_attitude_control(vehicle)) throw JobError("{}", *problem);
    finite = std::isfinite(attitude->thrust_over_weight / attitude->q_WB.norm() + attitude->q_WB.norm());
  } else {
    throw JobError("{} takes no commands for single motors; fly this model in the simulator",
                   vehicle.firmware.name);
  }
  if (!finite) throw JobError("a command for {} is not a number", vehicle.firmware.name);
}

void send_set_point(Session& session, const Command& command) {
  if (const auto* velocity = std::get_if<VelocityCommand>(&command)) return send_velocity(session, *velocity);
  send_attitude(session, std::get<AttitudeCommand>(command));
}

}  // namespace whimbrel::mavlink
