#include "whimbrel/link/mavlink/session.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "whimbrel/core/progress.h"

namespace whimbrel::mavlink {
namespace {

bool is_multirotor(int type) {
  return type == MAV_TYPE_QUADROTOR || type == MAV_TYPE_HEXAROTOR || type == MAV_TYPE_OCTOROTOR ||
         type == MAV_TYPE_TRICOPTER || type == MAV_TYPE_DECAROTOR || type == MAV_TYPE_DODECAROTOR ||
         type == MAV_TYPE_GENERIC_MULTIROTOR;
}

}  // namespace

Session::Session(std::unique_ptr<Port> port, const LinkOptions& options)
    : options_(options), wire_(std::move(port), options.key) {}

void Session::update(double now_s) {
  now_s_ = now_s;
  wire_.receive([this](const mavlink_message_t& message, bool whole) { handle(message, whole); });
  if (now_s < next_heartbeat_s_) return;
  next_heartbeat_s_ = now_s + 1;
  send_heartbeat(MAV_TYPE_ONBOARD_CONTROLLER);
  if (!vehicle_) return;
  wire_.send(mavlink_msg_timesync_encode_status, {.tc1 = 0, .ts1 = std::llround(now_s * 1e9)});
  request_streams();
}

void Session::handle(const mavlink_message_t& message, bool from_last_sender) {
  if (message.msgid == MAVLINK_MSG_ID_HEARTBEAT) consider(message);
  if (!vehicle_ || message.sysid != system_ || message.compid != component_) return;
  if (from_last_sender) port().keep_sender();
  wire_.join(system_, message.magic == MAVLINK_STX_MAVLINK1);
  vehicle_->read(message, now_s_);
  ++counts_[message.msgid];
  if (message.msgid == MAVLINK_MSG_ID_STATUSTEXT) read_text(decode(mavlink_msg_statustext_decode, message));
  if (message.msgid == MAVLINK_MSG_ID_COMMAND_ACK) {
    const auto ack = decode(mavlink_msg_command_ack_decode, message);
    const bool ours = (ack.target_system == 0 || ack.target_system == system_) &&
                      (ack.target_component == 0 || ack.target_component == MAV_COMP_ID_ONBOARD_COMPUTER);
    const MAV_RESULT result = ack.result < MAV_RESULT_ENUM_END ? MAV_RESULT(ack.result) : MAV_RESULT_FAILED;
    if (ours && result != MAV_RESULT_IN_PROGRESS) answers_[ack.command] = result;
  }
}

void Session::consider(const mavlink_message_t& message) {
  const auto heartbeat = decode(mavlink_msg_heartbeat_decode, message);
  const bool px4 = heartbeat.autopilot == MAV_AUTOPILOT_PX4;
  const bool flyable =
      is_multirotor(heartbeat.type) && (px4 || heartbeat.autopilot == MAV_AUTOPILOT_ARDUPILOTMEGA);
  if (!flyable || options_.system.value_or(message.sysid) != message.sysid) {
    const char* kind = flyable                          ? "a multirotor"
                       : heartbeat.type == MAV_TYPE_GCS ? "a ground station"
                                                        : "not an ArduPilot or PX4 multirotor";
    strangers_.insert(fmt::format("system {} ({})", int{message.sysid}, kind));
    return;
  }
  candidates_.insert(int{message.sysid});
  if (vehicle_) return;
  vehicle_.emplace(px4 ? kPx4 : kArduPilot);
  system_ = message.sysid;
  component_ = message.compid;
  next_heartbeat_s_ = now_s_;
}

std::string Session::why_no_vehicle() const {
  if (!strangers_.empty()) return fmt::format("heard only {}", fmt::join(strangers_, ", "));
  if (wire_.bad_signatures() > 0)
    return "its messages are unsigned or signed with another key; check the key file";
  if (wire_.bytes_received() > 0)
    return "the bytes that came are not MAVLink; check the baud rate and protocol";
  return "nothing came; check that the autopilot is on and sends MAVLink to this address";
}

std::string Session::why_no_answer() const {
  return vehicle_->signs && !wire_.signs() ? "it signs its messages, so add ?key=FILE to the address"
                                           : "check that the link carries our messages to it";
}

void Session::send_heartbeat(uint8_t type) {
  wire_.send(mavlink_msg_heartbeat_encode_status,
             {.type = type, .autopilot = MAV_AUTOPILOT_INVALID, .system_status = MAV_STATE_ACTIVE});
}

void Session::invite_text() {
  if (&vehicle_->firmware == &kPx4 && !vehicle_->armed) send_heartbeat(MAV_TYPE_GCS);
}

// A stream is asked for until it flows, which proves more than an acknowledgement: a ground station on the
// same link may slow it again. One that the vehicle may lack is given up after a few rounds.
void Session::request_streams() {
  struct Stream {
    uint32_t message;
    double rate_hz;
    bool vital;
    uint8_t group;
  };
  std::vector<Stream> streams = {
      {MAVLINK_MSG_ID_LOCAL_POSITION_NED, options_.pose_rate_hz, true, MAV_DATA_STREAM_POSITION},
      {MAVLINK_MSG_ID_ATTITUDE, options_.pose_rate_hz, true, MAV_DATA_STREAM_EXTRA1},
      {MAVLINK_MSG_ID_DISTANCE_SENSOR, std::min(options_.pose_rate_hz / 2, 20.0), false,
       MAV_DATA_STREAM_EXTRA3},
      {MAVLINK_MSG_ID_SYS_STATUS, 2, false, MAV_DATA_STREAM_EXTENDED_STATUS},
      {MAVLINK_MSG_ID_EXTENDED_SYS_STATE, 5, false, MAV_DATA_STREAM_ALL}};
  if (&vehicle_->firmware == &kArduPilot)
    streams.push_back({MAVLINK_MSG_ID_HEARTBEAT, 10, false, MAV_DATA_STREAM_ALL});
  constexpr int kMostRounds = 8;
  if (vehicle_->estimate()) ++stream_rounds_;
  const bool by_command = !options_.shadow && answer(MAV_CMD_SET_MESSAGE_INTERVAL) != MAV_RESULT_UNSUPPORTED;
  for (const auto& [message, rate_hz, vital, group] : streams) {
    if (counts_[message] >= rate_hz / 2 || (!vital && stream_rounds_ > kMostRounds)) continue;
    if (by_command) {
      command(MAV_CMD_SET_MESSAGE_INTERVAL, {static_cast<float>(message), static_cast<float>(1e6 / rate_hz)});
    } else if (group != MAV_DATA_STREAM_ALL) {
      // The old way asks for whole groups, of which the last holds a dozen messages.
      const auto group_rate_hz = static_cast<uint16_t>(vital ? rate_hz : rate_hz / 2);
      send_to_vehicle(mavlink_msg_request_data_stream_encode_status,
                      {.req_message_rate = group_rate_hz, .req_stream_id = group, .start_stop = 1});
    }
  }
  counts_.clear();
}

void Session::command(MAV_CMD id, const std::array<float, 7>& parameters, int attempt) {
  if (options_.shadow) return;
  answers_.erase(id);
  const auto& [p1, p2, p3, p4, p5, p6, p7] = parameters;
  send_to_vehicle(
      mavlink_msg_command_long_encode_status,
      {p1, p2, p3, p4, p5, p6, p7, static_cast<uint16_t>(id), 0, 0, static_cast<uint8_t>(attempt)});
}

std::optional<MAV_RESULT> Session::answer(MAV_CMD id) const {
  const auto found = answers_.find(id);
  return found == answers_.end() ? std::nullopt : std::optional(found->second);
}

void Session::ask_parameter(const std::string& name) {
  mavlink_param_request_read_t request{.param_index = -1};
  name.copy(request.param_id, sizeof request.param_id);
  send_to_vehicle(mavlink_msg_param_request_read_encode_status, request);
}

void Session::announce(const std::string& text) {
  if (text == std::exchange(announced_, text)) return;
  mavlink_statustext_t message{.severity = MAV_SEVERITY_NOTICE};
  size_t size = std::min(text.size(), sizeof message.text);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;  // Keep UTF-8 letters whole.
  text.copy(message.text, size);
  wire_.send(mavlink_msg_statustext_encode_status, message);
}

void Session::read_text(const mavlink_statustext_t& text) {
  std::string words(text.text, strnlen(text.text, sizeof text.text));
  std::erase_if(words, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; });
  if (text.chunk_seq > 0 && !texts_.empty()) {
    words.insert(0, texts_.back().words);
    texts_.pop_back();
  }
  const bool warning = text.severity <= MAV_SEVERITY_WARNING;
  const bool whole = text.id == 0 || text.text[sizeof text.text - 1] == 0;
  const bool repeated =
      std::erase_if(texts_, [&](const Text& earlier) { return earlier.words == words; }) > 0;
  if (warning && whole && !repeated) log_info(fmt::format("{}: {}", vehicle_->firmware.name, words));
  texts_.push_back({now_s_, warning, words.substr(0, 500)});
  if (texts_.size() > 32) texts_.pop_front();
}

std::string Session::said_since(double time_s) const {
  std::vector<std::string> warnings;
  std::vector<std::string> others;
  for (const Text& text : texts_) {
    if (text.time_s >= time_s) (text.warning ? warnings : others).push_back(text.words);
  }
  return fmt::format("{}", fmt::join(warnings.empty() ? others : warnings, "; "));
}

}  // namespace whimbrel::mavlink
