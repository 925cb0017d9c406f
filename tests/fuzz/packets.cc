// What comes over a wire. A mutation would seldom get past a checksum, so the targets can put it right.

#include <nlohmann/json.hpp>
#include <numeric>

#include "fuzz/target.h"
#include "support/fake_port.h"
#include "whimbrel/link/lidar/protocol.h"
#include "whimbrel/link/mavlink/session.h"
#include "whimbrel/link/sitl/back_end.h"

namespace whimbrel::fuzz {
namespace {

using mavlink::FakePort;
using rplidar::Format;

constexpr size_t kCapsuleBytes = 84;

void seal_capsules(rplidar::Bytes& bytes) {
  for (size_t at = 0; at + kCapsuleBytes <= bytes.size(); at += kCapsuleBytes) {
    const auto body = std::span(bytes).subspan(at + 2, kCapsuleBytes - 2);
    const int sum = std::accumulate(body.begin(), body.end(), 0, std::bit_xor());
    bytes[at] = 0xA0 | (sum & 15);
    bytes[at + 1] = 0x50 | (sum >> 4);
  }
}

// The first byte chooses the format and whether to seal, and the second how the stream is cut.
bool lidar(const std::string& input) {
  if (input.size() < 2) return false;
  const auto choice = static_cast<uint8_t>(input[0]);
  const Format format = std::array{Format::kStandard, Format::kCapsule, Format::kDense}[choice % 3];
  rplidar::Bytes bytes(input.begin() + 2, input.end());
  if (choice >= 128) seal_capsules(bytes);

  rplidar::Decoder decoder(format);
  const size_t piece = 1 + static_cast<uint8_t>(input[1]) % kCapsuleBytes;
  const std::vector<rplidar::Sample> whole = rplidar::Decoder(format).read(bytes);
  size_t count = 0;
  for (size_t at = 0; at < bytes.size(); at += piece) {
    const auto samples = decoder.read(std::span(bytes).subspan(at, std::min(piece, bytes.size() - at)));
    for (const auto [angle_deg, distance_m] : samples) {
      require(angle_deg >= 0 && angle_deg <= 360, "an angle is within a turn");
      require(distance_m >= 0 && distance_m < 66, "a distance fits its field");
      require(count < whole.size() && whole[count].angle_deg == angle_deg &&
                  whole[count].distance_m == distance_m,
              "cutting the stream changes no sample");
      ++count;
    }
    // A piece completes one capsule at most. The lidar's shift of an angle is under 8 degrees.
    if (format != Format::kStandard && !samples.empty()) {
      const float arc_deg = std::remainder(samples.back().angle_deg - samples.front().angle_deg, 360.F);
      require(arc_deg > -8 && arc_deg < 68, "a capsule's samples sweep a short way forwards");
    }
  }
  require(count == whole.size(), "cutting the stream loses no sample");
  return count > 0;
}

// A byte gives each piece's length.
std::vector<std::string> pieces_of(const std::string& input) {
  std::vector<std::string> pieces;
  for (size_t at = 0; at < input.size(); at += 1 + pieces.back().size())
    pieces.push_back(input.substr(at + 1, static_cast<uint8_t>(input[at])));
  return pieces;
}

std::string piece(const std::string& bytes) { return static_cast<char>(bytes.size()) + bytes; }

// A piece is a message's id and payload, which get a frame; after the id 255 it goes out as it is.
std::string framed(const std::string& piece) {
  const auto id = static_cast<uint8_t>(piece[0]);
  const mavlink_msg_entry_t* kind = mavlink_get_msg_entry(id);
  if (piece.size() < 2 || kind == nullptr) return piece.substr(piece.empty() ? 0 : 1);
  mavlink_message_t message{.msgid = id};
  const size_t size = piece.copy(reinterpret_cast<char*>(message.payload64), MAVLINK_MAX_PAYLOAD_LEN, 1);
  mavlink_status_t status{.current_tx_seq = static_cast<uint8_t>(piece.back())};
  mavlink_finalize_message_buffer(&message, 1, 1, &status, kind->min_msg_len, size, kind->crc_extra);
  std::array<uint8_t, MAVLINK_MAX_PACKET_LEN> bytes{};
  return {bytes.begin(), bytes.begin() + mavlink_msg_to_send_buffer(bytes.data(), &message)};
}

template <class Payload>
std::string message(uint8_t id, const Payload& payload) {
  return piece(static_cast<char>(id) + std::string(reinterpret_cast<const char*>(&payload), sizeof payload));
}

bool servo_packets(const std::string& input, bool px4) {
  auto owned = std::make_unique<FakePort>();
  FakePort& port = *owned;
  const auto back_end = px4 ? sitl::make_px4_back_end(std::move(owned), Random(1, "noise"))
                            : sitl::make_ardupilot_back_end(std::move(owned), true);
  bool driven = false;
  for (const std::string& packet : pieces_of(input)) {
    port.incoming = {px4 ? framed(packet) : packet};
    const std::optional<sitl::Step> step = back_end->next_step(0);
    if (!step) continue;
    require(step->duration_s > 0 && step->duration_s <= 0.1, "a step is short");
    for (const double thrust : step->thrusts) require(thrust >= 0 && thrust <= 1, "a thrust is a share");
    driven |= step->thrusts[0] > 0;
    port.outgoing.clear();
    back_end->answer({});
    require(px4 ? !port.outgoing.empty() : nlohmann::json::accept(port.outgoing), "a step is answered");
  }
  return driven;
}

bool is_sane(const Pose& pose) {
  return pose.position.allFinite() && std::abs(pose.rotation.norm() - 1) < 1e-6;
}

bool telemetry(const std::string& input) {
  auto owned = std::make_unique<FakePort>();
  FakePort& port = *owned;
  mavlink::Session session(std::move(owned), {});
  double now_s = 0;
  for (const std::string& packet : pieces_of(input)) {
    port.incoming = {framed(packet)};
    session.update(now_s += 0.1);
    if (!session.vehicle()) continue;
    const mavlink::Telemetry& vehicle = *session.vehicle();
    if (const std::optional<Estimate> estimate = vehicle.estimate()) {
      require(is_sane(estimate->X_WB) && (estimate->velocity_W + estimate->angular_velocity_B).allFinite(),
              "an estimate is finite");
      require(std::isfinite(estimate->time_s), "an estimate has a time");
    }
    for (const std::optional<Range>& range : {vehicle.range_down(), vehicle.range_forward()})
      require(!range || (range->distance_m > 0 && range->time_s <= now_s && is_sane(range->X_WB)),
              "a range is sane");
    require(std::abs(vehicle.battery_fraction.value_or(1) - 0.5) <= 0.5, "a charge is from empty to full");
    require(session.answer(MAV_CMD_NAV_LAND).value_or(MAV_RESULT_ACCEPTED) < MAV_RESULT_ENUM_END,
            "an answer is one that MAVLink defines");
    require(session.said_since(0).find('\x1b') == std::string::npos, "text cannot steer the terminal");
  }
  return session.vehicle() && session.vehicle()->estimate();
}

std::string lidar_stream(char format, size_t packet_bytes, std::initializer_list<int> angles_deg) {
  std::string stream = {format, 7};
  for (const int angle_deg : angles_deg) {
    const bool standard = packet_bytes < kCapsuleBytes;
    const int word = standard ? (angle_deg << 7) | 1 : angle_deg << 6;
    stream += std::string(packet_bytes, '\x12')
                  .replace(standard ? 1 : 2, 2, {static_cast<char>(word), static_cast<char>(word >> 8)});
  }
  return stream;
}

std::string servo_packet(uint16_t magic, size_t channels, uint16_t frame) {
  std::vector<uint16_t> words = {magic, 400, frame, 0};
  words.resize(words.size() + channels, 1500);
  return piece({reinterpret_cast<const char*>(words.data()), 2 * words.size()});
}

std::string flight_telemetry(uint8_t autopilot, int8_t battery_percent = 80, uint8_t result = 0) {
  return message(0,
                 mavlink_heartbeat_t{.type = MAV_TYPE_QUADROTOR, .autopilot = autopilot, .base_mode = 128}) +
         message(1, mavlink_sys_status_t{.battery_remaining = battery_percent}) +
         message(30, mavlink_attitude_t{.time_boot_ms = 900, .roll = 0.1F, .yawspeed = 1}) +
         message(31, mavlink_attitude_quaternion_t{.time_boot_ms = 950, .q1 = 1}) +
         message(32, mavlink_local_position_ned_t{.time_boot_ms = 1000, .z = -2, .vx = 1}) +
         message(
             132,
             mavlink_distance_sensor_t{.time_boot_ms = 990, .max_distance = 900, .current_distance = 200}) +
         message(111, mavlink_timesync_t{.tc1 = 1'000'000'000, .ts1 = 100'000'000}) +
         message(77, mavlink_command_ack_t{.command = MAV_CMD_NAV_LAND, .result = result}) +
         message(253, mavlink_statustext_t{.severity = MAV_SEVERITY_INFO, .text = "Ready"});
}

}  // namespace

std::vector<Target> packet_targets() {
  const mavlink_hil_actuator_controls_t outputs{.controls = {0.5F, 1, 0, -1}, .mode = 128};
  return {{"lidar",
           lidar,
           {lidar_stream(0, 5, {356, 358, 0, 2, 4}), lidar_stream('\x82', kCapsuleBytes, {340, 355, 10}),
            lidar_stream('\x83', kCapsuleBytes, {0, 20, 40})},
           {lidar_stream('\x83', kCapsuleBytes, {500, 0})}},
          {"ardupilot_servos",
           [](const std::string& input) { return servo_packets(input, false); },
           {servo_packet(18458, 16, 1) + servo_packet(18458, 16, 1) + servo_packet(29569, 32, 2)}},
          {"px4_servos",
           [](const std::string& input) { return servo_packets(input, true); },
           {message(93, outputs) + message(93, outputs)}},
          {"mavlink",
           telemetry,
           {flight_telemetry(MAV_AUTOPILOT_ARDUPILOTMEGA), flight_telemetry(MAV_AUTOPILOT_PX4)},
           {flight_telemetry(MAV_AUTOPILOT_PX4, 127), flight_telemetry(MAV_AUTOPILOT_PX4, 80, 48)}}};
}

}  // namespace whimbrel::fuzz
