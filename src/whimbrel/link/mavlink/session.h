#pragma once

#include <deque>
#include <set>

#include "whimbrel/link/mavlink/telemetry.h"
#include "whimbrel/link/mavlink/vehicle.h"

namespace whimbrel::mavlink {

// The conversation with one autopilot: finding it, keeping its streams going, commands and text.
// It has no thread and no clock of its own, and never waits.
class Session {
 public:
  Session(std::unique_ptr<Port> port, const LinkOptions& options);

  Port& port() const { return wire_.port(); }

  // Reads what has come and sends what is due.
  void update(double now_s);

  // Empty until an ArduPilot or PX4 multirotor has sent a heartbeat.
  const std::optional<Telemetry>& vehicle() const { return vehicle_; }
  std::string why_no_vehicle() const;
  std::string why_no_answer() const;

  // The system ids of all the multirotors that could be meant.
  const std::set<int>& candidates() const { return candidates_; }

  // Sends once and forgets any earlier answer. `attempt` counts from zero.
  void command(MAV_CMD id, const std::array<float, 7>& parameters, int attempt = 0);
  std::optional<MAV_RESULT> answer(MAV_CMD id) const;
  void ask_parameter(const std::string& name);

  template <class Payload>
  void send_to_vehicle(Wire::Encoder<Payload> encoder, Payload payload) {
    payload.target_system = system_;
    payload.target_component = component_;
    wire_.send(encoder, payload);
  }

  void announce(const std::string& text);

  // What the autopilot has said since then, its warnings alone if there were any.
  std::string said_since(double time_s) const;

  // PX4 sends text only to a link on which it hears a ground station. Posing as one in flight would hide
  // the loss of the real one from its failsafe, so this does nothing while the vehicle is armed.
  void invite_text();

 private:
  struct Text {
    double time_s;
    bool warning;
    std::string words;
  };

  void handle(const mavlink_message_t& message, bool from_last_sender);
  void consider(const mavlink_message_t& message);
  void read_text(const mavlink_statustext_t& text);
  void send_heartbeat(uint8_t type);
  void request_streams();

  LinkOptions options_;
  Wire wire_;
  double now_s_ = 0;
  double next_heartbeat_s_ = 0;
  std::optional<Telemetry> vehicle_;
  uint8_t system_ = 0;
  uint8_t component_ = 0;
  std::set<int> candidates_;
  std::set<std::string> strangers_;
  std::map<int, MAV_RESULT> answers_;
  std::map<uint32_t, int> counts_;  // Of each kind of message, since the streams were last checked.
  int stream_rounds_ = 0;
  std::deque<Text> texts_;
  std::string announced_;
};

}  // namespace whimbrel::mavlink
