#include <fmt/compile.h>

#include <algorithm>
#include <cstring>

#include "whimbrel/link/mavlink/ned.h"
#include "whimbrel/link/sitl/back_end.h"

namespace whimbrel::sitl {
namespace {

struct ServoPacket {
  uint16_t magic;
  uint16_t frame_rate;
  uint32_t frame_count;
  std::array<uint16_t, 16> pwm;  // There may be 16 more.
};

std::optional<ServoPacket> parse(std::string_view bytes) {
  ServoPacket packet{};
  std::memcpy(&packet, bytes.data(), std::min(bytes.size(), sizeof packet));
  const bool whole = (packet.magic == 18458 && bytes.size() == sizeof packet) ||
                     (packet.magic == 29569 && bytes.size() == sizeof packet + sizeof packet.pwm);
  return whole && packet.frame_rate > 0 ? std::optional(packet) : std::nullopt;
}

// The motor that ArduPilot's defaults expect: MOT_SPIN_MIN 0.15, MOT_SPIN_MAX 0.95, MOT_THST_EXPO 0.65.
double thrust_of(uint16_t pwm_us) {
  const double drive = std::clamp(((pwm_us - 1000) / 1000.0 - 0.15) / 0.8, 0.0, 1.0);
  return drive * (0.35 + 0.65 * drive);
}

class ArduPilotBackEnd : public BackEnd {
 public:
  ArduPilotBackEnd(std::unique_ptr<mavlink::Port> port, bool paced) : port_(std::move(port)), paced_(paced) {}

  // ArduPilot repeats itself after a second of silence, so only the newest packet counts, and only once.
  std::optional<Step> next_step(double timeout_s) override {
    while (port_->wait(timeout_s)) {
      std::optional<ServoPacket> packet;
      for (auto bytes = port_->read(); !bytes.empty(); bytes = port_->read()) {
        if (const auto parsed = parse(bytes)) {
          packet = parsed;
          port_->keep_sender();
        }
      }
      if (!packet) break;
      if (std::exchange(frame_count_, packet->frame_count) == packet->frame_count) {
        port_->write(reply_);
        continue;
      }
      Step step{1.0 / std::max<int>(packet->frame_rate, 10)};
      for (size_t i = 0; i < step.thrusts.size(); ++i) step.thrusts[i] = thrust_of(packet->pwm[i]);
      return step;
    }
    return {};
  }

  // Its parser finds keys by searching, and allows no space after a colon. Singles print fastest.
  void answer(const Readings& readings) override {
    const auto list = [&](std::string_view key, auto... numbers) {
      reply_ += key;
      ((fmt::format_to(std::back_inserter(reply_), FMT_COMPILE("{},"), static_cast<float>(numbers))), ...);
      reply_.back() = ']';
    };
    const auto gyro = mavlink::to_frd(readings.angular_velocity_B);
    const auto force = mavlink::to_frd(readings.specific_force_B);
    const auto position = mavlink::to_ned(readings.X_WB.position);
    const auto velocity = mavlink::to_ned(readings.velocity_W);
    const auto [w, x, y, z] = mavlink::to_ned(readings.X_WB.rotation).q;
    reply_.clear();
    fmt::format_to(std::back_inserter(reply_), FMT_COMPILE("\n{{\"timestamp\":{}"), readings.time_s);
    list(R"(,"imu":{"gyro":[)", gyro.forward, gyro.right, gyro.down);
    list(R"(,"accel_body":[)", force.forward, force.right, force.down);
    list(R"(},"position":[)", position.north, position.east, position.down);
    list(R"(,"quaternion":[)", w, x, y, z);
    list(R"(,"velocity":[)", velocity.north, velocity.east, velocity.down);
    if (readings.max_range_m > 0) {
      const auto range_m = static_cast<float>(std::min(readings.range_m, readings.max_range_m + 1));
      fmt::format_to(std::back_inserter(reply_), FMT_COMPILE(",\"rng_1\":{}"), range_m);
    }
    reply_ += paced_ ? "}\n" : ",\"no_time_sync\":1}\n";
    port_->write(reply_);
  }

 private:
  std::unique_ptr<mavlink::Port> port_;
  bool paced_;
  std::optional<uint32_t> frame_count_;
  std::string reply_;
};

}  // namespace

std::unique_ptr<BackEnd> make_ardupilot_back_end(std::unique_ptr<mavlink::Port> port, bool paced) {
  return std::make_unique<ArduPilotBackEnd>(std::move(port), paced);
}

}  // namespace whimbrel::sitl
