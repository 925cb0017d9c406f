#pragma once

// Private to link/: it brings in the generated MAVLink headers.

#include <mavlink/common/mavlink.h>

#include <functional>

#include "whimbrel/link/mavlink/address.h"

namespace whimbrel::mavlink {

template <class Payload>
Payload decode(void (*decoder)(const mavlink_message_t*, Payload*), const mavlink_message_t& message) {
  Payload payload{};
  decoder(&message, &payload);
  return payload;
}

// Messages over a port. With a key, it signs what it sends and drops whatever is not rightly signed.
class Wire {
 public:
  explicit Wire(std::unique_ptr<Port> port, const std::optional<SigningKey>& key = {});
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;

  Port& port() const { return *port_; }

  // Passes on each message that has come. `from_last_sender` is false if it began in an earlier read.
  void receive(const std::function<void(const mavlink_message_t&, bool from_last_sender)>& handle);

  // For example: send(mavlink_msg_heartbeat_encode_status, {.type = MAV_TYPE_GCS}).
  template <class Payload>
  using Encoder = uint16_t (*)(uint8_t, uint8_t, mavlink_status_t*, mavlink_message_t*, const Payload*);
  template <class Payload>
  void send(Encoder<Payload> encoder, const Payload& payload) {
    queue(encoder, payload);
    flush();
  }

  // Queued messages leave in one write.
  template <class Payload>
  void queue(Encoder<Payload> encoder, const Payload& payload) {
    mavlink_message_t message;
    update_signing_time();
    encoder(system_, MAV_COMP_ID_ONBOARD_COMPUTER, &status_, &message, &payload);
    append(message);
  }
  void flush();

  // Speak as a part of this system, in the version of the protocol that it speaks.
  void join(uint8_t system, bool mavlink1);

  size_t bytes_received() const { return bytes_received_; }
  size_t bad_signatures() const { return bad_signatures_; }
  bool signs() const { return status_.signing != nullptr; }

 private:
  bool parse(std::string_view frame, mavlink_message_t& message);
  void append(const mavlink_message_t& message);
  void update_signing_time();

  std::unique_ptr<Port> port_;
  std::string received_;
  std::string queued_;
  uint8_t system_ = 1;
  mavlink_status_t status_{};
  mavlink_signing_t signing_{};
  mavlink_signing_streams_t streams_{};
  size_t bytes_received_ = 0;
  size_t bad_signatures_ = 0;
};

}  // namespace whimbrel::mavlink
