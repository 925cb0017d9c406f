#include "whimbrel/link/lidar/protocol.h"

#include <cmath>
#include <functional>
#include <numeric>

namespace whimbrel::rplidar {
namespace {

constexpr size_t kStandardBytes = 5;
constexpr size_t kCapsuleBytes = 84;
constexpr int kCapsuleSamples = 32;
constexpr int kDenseSamples = 40;

// A standard packet has only three check bits, so it counts only among this many that follow each other.
constexpr size_t kAgreeing = 3;

// A triangulating lidar's angles also shift with the distance, so they can step back.
constexpr float kLargestStepDeg = 10;
constexpr float kWidestCapsuleDeg = 60;

uint8_t checksum(std::span<const uint8_t> bytes) {
  return std::accumulate(bytes.begin(), bytes.end(), uint8_t{0}, std::bit_xor<uint8_t>());
}

float start_deg(std::span<const uint8_t> capsule) {
  return static_cast<float>(number_in(capsule.subspan(2, 2)) & 0x7FFF) / 64;
}

float within_turn(float angle_deg) { return std::fmod(angle_deg + 360, 360.F); }

// Sample `index` of a capsule, whose angle is still relative to its even share of the capsule's arc.
Sample cabin_sample(std::span<const uint8_t> capsule, size_t index, Format format) {
  if (format == Format::kDense)
    return {0, static_cast<float>(number_in(capsule.subspan(4 + 2 * index, 2))) / 1000};
  const auto cabin = capsule.subspan(4 + 5 * (index / 2), 5);
  const uint32_t word = number_in(cabin.subspan(2 * (index % 2), 2));
  // The document calls the shift's top bit a sign, but Slamtec's own SDK reads all six bits as a magnitude.
  const uint32_t shift = ((word & 3) << 4) | ((cabin[4] >> (4 * (index % 2))) & 15);
  return {-static_cast<float>(shift) / 8, static_cast<float>(word >> 2) / 1000};
}

}  // namespace

std::optional<Format> format_of(uint32_t answer_type) {
  for (const Format format : {Format::kStandard, Format::kCapsule, Format::kDense}) {
    if (answer_type == static_cast<uint32_t>(format)) return format;
  }
  return std::nullopt;
}

Bytes encode(Request request, const Bytes& payload) {
  Bytes bytes = {0xA5, static_cast<uint8_t>(request)};
  if (payload.empty()) return bytes;
  bytes.push_back(static_cast<uint8_t>(payload.size()));
  for (const uint8_t byte : payload) bytes.push_back(byte);
  bytes.push_back(checksum(bytes));
  return bytes;
}

Bytes little_endian(uint32_t value, int count) {
  Bytes bytes(count);
  for (int i = 0; i < count; ++i) bytes[i] = static_cast<uint8_t>(value >> (8 * i));
  return bytes;
}

uint32_t number_in(std::span<const uint8_t> bytes) {
  uint32_t value = 0;
  for (size_t i = 0; i < bytes.size() && i < 4; ++i) value |= uint32_t{bytes[i]} << (8 * i);
  return value;
}

std::vector<Sample> Decoder::read(std::span<const uint8_t> bytes) {
  waiting_.insert(waiting_.end(), bytes.begin(), bytes.end());
  const bool standard = format_ == Format::kStandard;
  const size_t size = standard ? kStandardBytes : kCapsuleBytes;
  std::vector<Sample> samples;
  size_t used = 0;
  while (waiting_.size() - used >= size) {
    const auto packet = std::span(waiting_).subspan(used, size);
    if (standard ? read_standard(packet, samples) : read_capsule(packet, samples)) {
      used += size;
    } else {
      ++used;
      unconfirmed_.clear();
      last_capsule_.clear();
    }
  }
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<ptrdiff_t>(used));
  return samples;
}

int Decoder::held() const {
  if (format_ == Format::kStandard) return static_cast<int>(unconfirmed_.size());
  return format_ == Format::kDense ? kDenseSamples : kCapsuleSamples;
}

bool Decoder::read_standard(std::span<const uint8_t> packet, std::vector<Sample>& samples) {
  const Sample sample{static_cast<float>(number_in(packet.subspan(1, 2)) >> 1) / 64,
                      static_cast<float>(number_in(packet.subspan(3, 2))) / 4000};
  const bool checks = ((packet[0] ^ (packet[0] >> 1)) & packet[1] & 1) != 0;
  if (!checks || sample.angle_deg > 360) return false;
  if (!unconfirmed_.empty() &&
      std::abs(std::remainder(sample.angle_deg - unconfirmed_.back().angle_deg, 360.F)) > kLargestStepDeg) {
    return false;
  }
  unconfirmed_.push_back(sample);
  if (unconfirmed_.size() == kAgreeing) {
    samples.push_back(unconfirmed_.front());
    unconfirmed_.erase(unconfirmed_.begin());
  }
  return true;
}

// A capsule's samples spread from its own start angle to the next one's.
bool Decoder::read_capsule(std::span<const uint8_t> packet, std::vector<Sample>& samples) {
  if (packet[0] >> 4 != 0xA || packet[1] >> 4 != 0x5) return false;
  if (((packet[0] & 15) | ((packet[1] & 15) << 4)) != checksum(packet.subspan(2))) return false;
  if (start_deg(packet) > 360) return false;
  const bool restarted = (packet[3] & 0x80) != 0;
  if (!last_capsule_.empty() && !restarted) {
    const float from_deg = start_deg(last_capsule_);
    const float arc_deg = within_turn(start_deg(packet) - from_deg);
    const int count = arc_deg < kWidestCapsuleDeg ? held() : 0;
    for (int i = 0; i < count; ++i) {
      const Sample sample = cabin_sample(last_capsule_, i, format_);
      samples.push_back({within_turn(from_deg + arc_deg * static_cast<float>(i) / static_cast<float>(count) +
                                     sample.angle_deg),
                         sample.distance_m});
    }
  }
  last_capsule_.assign(packet.begin(), packet.end());
  return true;
}

}  // namespace whimbrel::rplidar
