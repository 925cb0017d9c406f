#include "whimbrel/link/mavlink/telemetry.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace whimbrel::mavlink {
namespace {

constexpr double kLongestExtrapolationS = 0.2;

}  // namespace

void Telemetry::read(const mavlink_message_t& message, double now_s) {
  heard_s = now_s;
  signs = (message.incompat_flags & MAVLINK_IFLAG_SIGNED) != 0;
  count_ += static_cast<int8_t>(message.seq - count_);
  switch (message.msgid) {
    case MAVLINK_MSG_ID_HEARTBEAT:
      if (!overtaken(message)) read_heartbeat(decode(mavlink_msg_heartbeat_decode, message));
      break;
    case MAVLINK_MSG_ID_SYS_STATUS:
      if (!overtaken(message)) read_status(decode(mavlink_msg_sys_status_decode, message));
      break;
    case MAVLINK_MSG_ID_EXTENDED_SYS_STATE:
      if (const int state = mavlink_msg_extended_sys_state_get_landed_state(&message);
          state != MAV_LANDED_STATE_UNDEFINED && !overtaken(message)) {
        landed_ = state == MAV_LANDED_STATE_ON_GROUND;
      }
      break;
    case MAVLINK_MSG_ID_LOCAL_POSITION_NED:
      read_position(decode(mavlink_msg_local_position_ned_decode, message));
      break;
    case MAVLINK_MSG_ID_ATTITUDE: {
      const auto m = decode(mavlink_msg_attitude_decode, message);
      read_attitude(m.time_boot_ms, ned_attitude(m.roll, m.pitch, m.yaw),
                    {m.rollspeed, m.pitchspeed, m.yawspeed});
      break;
    }
    case MAVLINK_MSG_ID_ATTITUDE_QUATERNION: {
      const auto m = decode(mavlink_msg_attitude_quaternion_decode, message);
      read_attitude(m.time_boot_ms, {{m.q1, m.q2, m.q3, m.q4}}, {m.rollspeed, m.pitchspeed, m.yawspeed});
      break;
    }
    case MAVLINK_MSG_ID_DISTANCE_SENSOR:
      read_range(decode(mavlink_msg_distance_sensor_decode, message));
      break;
    case MAVLINK_MSG_ID_TIMESYNC:
      if (const auto m = decode(mavlink_msg_timesync_decode, message); m.tc1 != 0) {
        sync_.note_round_trip(m.ts1 * 1e-9, m.tc1 * 1e-9, now_s);
      }
      break;
    case MAVLINK_MSG_ID_PARAM_VALUE: {
      const auto m = decode(mavlink_msg_param_value_decode, message);
      parameters[std::string(m.param_id, strnlen(m.param_id, sizeof m.param_id))] = m.param_value;
      break;
    }
    default:
      break;
  }
}

// For messages with no time stamp. Sequence numbers wrap quickly, so they are trusted only briefly.
bool Telemetry::overtaken(const mavlink_message_t& message) {
  const auto [last, is_first] = last_count_and_time_.try_emplace(uint32_t{message.msgid}, count_, heard_s);
  if (!is_first && count_ < last->second.first && heard_s < last->second.second + 0.5) return true;
  last->second = {count_, heard_s};
  return false;
}

bool Telemetry::note_stamp(uint32_t boot_ms, double previous_boot_s) {
  const double stamp_s = boot_ms * 1e-3;
  if (stamp_s < previous_boot_s - 5) rebooted = true;
  if (stamp_s < previous_boot_s) return false;
  boot_s = std::max(stamp_s, boot_s.value_or(0));
  sync_.note_stamp(stamp_s, heard_s);
  return true;
}

void Telemetry::read_heartbeat(const mavlink_heartbeat_t& heartbeat) {
  heartbeat_s = heard_s;
  mode = heartbeat.custom_mode;
  armed = (heartbeat.base_mode & MAV_MODE_FLAG_SAFETY_ARMED) != 0;
  if (!armed && position_) ground_z_ = position_->value.z();
}

void Telemetry::read_status(const mavlink_sys_status_t& status) {
  battery_fraction.reset();
  if (status.battery_remaining >= 0) battery_fraction = std::min(status.battery_remaining / 100.0, 1.0);
  ready_to_arm.reset();
  if ((status.onboard_control_sensors_enabled & MAV_SYS_STATUS_PREARM_CHECK) != 0) {
    ready_to_arm = (status.onboard_control_sensors_health & MAV_SYS_STATUS_PREARM_CHECK) != 0;
  }
}

void Telemetry::read_position(const mavlink_local_position_ned_t& position) {
  const Vec3 p_W = from_ned(Ned{position.x, position.y, position.z});
  const Vec3 v_W = from_ned(Ned{position.vx, position.vy, position.vz});
  if (!(p_W + v_W).allFinite() || !note_stamp(position.time_boot_ms, position_ ? position_->boot_s : 0))
    return;
  position_ = {position.time_boot_ms * 1e-3, p_W, v_W};
}

void Telemetry::read_attitude(uint32_t boot_ms, const NedAttitude& attitude, const Frd& rates) {
  const Quat q_WB = from_ned(attitude);
  const Vec3 w_B = from_frd(rates);
  if (!(q_WB.norm() > 0.5) || !w_B.allFinite() || !note_stamp(boot_ms, attitude_ ? attitude_->boot_s : 0))
    return;
  attitude_ = {boot_ms * 1e-3, q_WB, w_B};
}

void Telemetry::read_range(const mavlink_distance_sensor_t& range) {
  const double stamp_s = range.time_boot_ms * 1e-3;
  const bool down = range.orientation == MAV_SENSOR_ROTATION_PITCH_270;
  if ((!down && range.orientation != MAV_SENSOR_ROTATION_NONE) || !position_ || !attitude_) return;
  std::optional<Range>& newest = down ? range_down_ : range_forward_;
  if (newest && stamp_s < newest->time_s) return;
  // Rangefinders report a missing echo as zero, as their limit or more, or as a signal quality of one.
  const bool echo =
      range.current_distance > 0 && range.current_distance < range.max_distance && range.signal_quality != 1;
  newest = {stamp_s, echo ? range.current_distance * 0.01 : std::numeric_limits<double>::infinity(),
            range.max_distance * 0.01, pose_at(stamp_s)};
}

Pose Telemetry::pose_at(double boot_time_s) const {
  const auto ahead_of = [&](double stamp_s) {
    return std::clamp(boot_time_s - stamp_s, -kLongestExtrapolationS, kLongestExtrapolationS);
  };
  const Vec3 turn_B = attitude_->rate * ahead_of(attitude_->boot_s);
  return {position_->value + position_->rate * ahead_of(position_->boot_s),
          (attitude_->value * Eigen::AngleAxisd(turn_B.norm(), turn_B.normalized())).normalized()};
}

// Position and attitude come apart. The older is carried forward a little way; if it stops, so does the time.
std::optional<Estimate> Telemetry::estimate() const {
  if (!position_ || !attitude_) return {};
  const auto [older_s, newer_s] = std::minmax(position_->boot_s, attitude_->boot_s);
  const double stamp_s = std::min(newer_s, older_s + kLongestExtrapolationS);
  return Estimate{sync_.to_ours(stamp_s), pose_at(stamp_s), position_->rate, attitude_->rate};
}

std::optional<Range> Telemetry::on_our_clock(std::optional<Range> range) const {
  if (range) range->time_s = std::min(heard_s, sync_.to_ours(range->time_s));
  return range;
}

bool Telemetry::airborne() const {
  if (landed_) return !*landed_;
  return armed && position_ && position_->value.z() > ground_z_ + 0.3;
}

}  // namespace whimbrel::mavlink
