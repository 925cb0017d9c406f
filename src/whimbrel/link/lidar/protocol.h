#pragma once

// The bytes of Slamtec's "RPLIDAR Interface Protocol and Application Notes". There is no I/O here.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace whimbrel::rplidar {

using Bytes = std::vector<uint8_t>;

enum class Request : uint8_t {
  kScan = 0x20,
  kStop = 0x25,
  kReset = 0x40,
  kInfo = 0x50,
  kHealth = 0x52,
  kExpressScan = 0x82,
  kConfiguration = 0x84,
  kMotorSpeed = 0xA8,
  kMotorPwm = 0xF0,
};

// The formats of measurements that can be read. The "ultra" ones are patented, and not documented.
enum class Format : uint8_t { kStandard = 0x81, kCapsule = 0x82, kDense = 0x85 };
std::optional<Format> format_of(uint32_t answer_type);

Bytes encode(Request request, const Bytes& payload = {});

// The low `count` bytes of a number, low byte first, and back.
Bytes little_endian(uint32_t value, int count);
uint32_t number_in(std::span<const uint8_t> bytes);

struct Sample {
  float angle_deg = 0;   // Clockwise, seen from the lidar's top.
  float distance_m = 0;  // Zero if nothing answered.
};

// Turns a stream of measurements into samples. It skips whatever is damaged, and finds its place again.
class Decoder {
 public:
  explicit Decoder(Format format) : format_(format) {}

  std::vector<Sample> read(std::span<const uint8_t> bytes);

  // How many samples the lidar has sent that `read` is holding back.
  int held() const;

 private:
  bool read_standard(std::span<const uint8_t> packet, std::vector<Sample>& samples);
  bool read_capsule(std::span<const uint8_t> packet, std::vector<Sample>& samples);

  Format format_;
  Bytes waiting_;
  std::vector<Sample> unconfirmed_;
  Bytes last_capsule_;
};

}  // namespace whimbrel::rplidar
