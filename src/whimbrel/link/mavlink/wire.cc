#include "whimbrel/link/mavlink/wire.h"

#include <algorithm>
#include <chrono>

namespace whimbrel::mavlink {
namespace {

// The size of the frame that these bytes begin, or zero if they cannot begin one that we know.
// There must be enough of them for a MAVLink 2 header.
size_t frame_size(std::string_view bytes) {
  const auto byte = [&](size_t index) -> uint32_t { return static_cast<uint8_t>(bytes[index]); };
  if (byte(0) == MAVLINK_STX_MAVLINK1) {
    const mavlink_msg_entry_t* kind = mavlink_get_msg_entry(byte(5));
    const bool fits = kind != nullptr && byte(1) >= kind->min_msg_len && byte(1) <= kind->max_msg_len;
    return fits ? MAVLINK_CORE_HEADER_MAVLINK1_LEN + 1 + byte(1) + MAVLINK_NUM_CHECKSUM_BYTES : 0;
  }
  if (byte(0) != MAVLINK_STX || byte(2) > MAVLINK_IFLAG_SIGNED) return 0;
  if (mavlink_get_msg_entry(byte(7) | byte(8) << 8 | byte(9) << 16) == nullptr) return 0;
  return MAVLINK_NUM_NON_PAYLOAD_BYTES + byte(1) + byte(2) * MAVLINK_SIGNATURE_BLOCK_LEN;
}

}  // namespace

Wire::Wire(std::unique_ptr<Port> port, const std::optional<SigningKey>& key) : port_(std::move(port)) {
  if (!key) return;
  std::ranges::copy(*key, signing_.secret_key);
  signing_.flags = MAVLINK_SIGNING_FLAG_SIGN_OUTGOING;
  status_.signing = &signing_;
  status_.signing_streams = &streams_;
  update_signing_time();
}

// After a bad frame the search goes on at its second byte, so garbage never swallows a good frame.
void Wire::receive(const std::function<void(const mavlink_message_t&, bool)>& handle) {
  constexpr int kMostReads = 1000;  // A flood must not keep us from sending.
  for (int reads = 0; reads < kMostReads; ++reads) {
    const std::string_view bytes = port_->read();
    if (bytes.empty()) return;
    const size_t old_size = received_.size();
    received_ += bytes;
    bytes_received_ += bytes.size();
    size_t at = 0;
    while (at + MAVLINK_NUM_HEADER_BYTES <= received_.size()) {
      const std::string_view rest = std::string_view(received_).substr(at);
      const size_t size = frame_size(rest);
      if (size > rest.size()) break;
      mavlink_message_t message;
      const bool good = size > 0 && parse(rest.substr(0, size), message);
      if (good) handle(message, at >= old_size);
      at += good ? size : 1;
    }
    received_.erase(0, at);
  }
}

bool Wire::parse(std::string_view frame, mavlink_message_t& message) {
  mavlink_status_t parser{.signing = status_.signing, .signing_streams = status_.signing_streams};
  uint8_t verdict = MAVLINK_FRAMING_INCOMPLETE;
  for (const char byte : frame)
    verdict = mavlink_frame_char_buffer(&message, &parser, byte, nullptr, nullptr);
  if (verdict == MAVLINK_FRAMING_BAD_SIGNATURE) ++bad_signatures_;
  return verdict == MAVLINK_FRAMING_OK;
}

void Wire::append(const mavlink_message_t& message) {
  std::array<uint8_t, MAVLINK_MAX_PACKET_LEN> bytes;
  queued_.append(bytes.begin(), bytes.begin() + mavlink_msg_to_send_buffer(bytes.data(), &message));
}

void Wire::flush() {
  port_->write(queued_);
  queued_.clear();
}

void Wire::join(uint8_t system, bool mavlink1) {
  system_ = system;
  status_.flags = mavlink1 ? MAVLINK_STATUS_FLAG_OUT_MAVLINK1 : 0;
}

void Wire::update_signing_time() {
  using namespace std::chrono;
  const auto since_2015 = duration_cast<microseconds>(system_clock::now() - sys_days(2015y / January / 1));
  signing_.timestamp = std::max<int64_t>(static_cast<int64_t>(signing_.timestamp), since_2015.count() / 10);
}

}  // namespace whimbrel::mavlink
