#include "whimbrel/link/lidar/session.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>
#include <utility>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"

namespace whimbrel::rplidar {
namespace {

using namespace std::chrono_literals;

constexpr std::array kBauds = {115200, 256000, 460800, 1000000};  // A1 and A2; A3 and S1; C1; S2.
constexpr auto kPatience = 500ms;
constexpr auto kAfterStop = 20ms;
constexpr auto kAfterReset = 1s;
constexpr size_t kDescriptorBytes = 7;

constexpr uint8_t kInfoAnswer = 0x04;
constexpr uint8_t kHealthAnswer = 0x06;
constexpr uint8_t kConfigurationAnswer = 0x20;
constexpr uint32_t kModeCount = 0x70;
constexpr uint32_t kModeSampleTime = 0x71;
constexpr uint32_t kModeDistance = 0x74;
constexpr uint32_t kModeFormat = 0x75;
constexpr uint32_t kMostModes = 16;
constexpr uint32_t kFirstWithExpress = 256 + 17;
constexpr uint32_t kFirstWithModes = 256 + 24;

}  // namespace

Session::Session(const std::string& device, std::optional<int> baud) : device_(device), line_(device) {
  const std::vector<int> bauds = baud ? std::vector{*baud} : std::vector(kBauds.begin(), kBauds.end());
  const auto greeted = [&](int rate) { return greet(rate); };
  // A lidar that was last spoken to at a wrong rate may miss the first request.
  if (std::ranges::none_of(bauds, greeted) && std::ranges::none_of(bauds, greeted))
    throw JobError("no RPLiDAR answers on {} at {} baud; check its port and its power", device,
                   fmt::join(bauds, ", "));
  check_health();
  choose_mode();
  run_motor(true);
  const auto started =
      mode_.format == Format::kStandard
          ? ask(Request::kScan, {}, std::nullopt)
          : ask(Request::kExpressScan, {static_cast<uint8_t>(mode_.id), 0, 0, 0, 0}, std::nullopt);
  const auto format = started ? format_of(started->front()) : std::nullopt;
  if (!format) {
    run_motor(false);
    throw JobError("the lidar on {} did not start to scan in a documented format", device);
  }
  mode_.format = *format;
}

Session::~Session() {
  line_.write(encode(Request::kStop));
  std::this_thread::sleep_for(kAfterStop);
  run_motor(false);
}

std::string Session::describe() const {
  return fmt::format(
      "RPLiDAR model {:#x}, firmware {}.{:02}, at {} baud: {:.0f} samples a second, up to {:.0f} m", model_,
      firmware_ >> 8, firmware_ & 255, baud_, 1 / mode_.sample_s, mode_.max_distance_m);
}

Bytes Session::read(double timeout_s) {
  return received_.empty() ? line_.read(timeout_s) : std::exchange(received_, {});
}

std::optional<Bytes> Session::ask(Request request, const Bytes& payload, std::optional<uint8_t> answer_type) {
  received_.clear();
  line_.write(encode(request, payload));
  for (const auto deadline = std::chrono::steady_clock::now() + kPatience;
       std::chrono::steady_clock::now() < deadline;) {
    std::ranges::copy(line_.read(0.02), std::back_inserter(received_));
    // What comes before the descriptor is a start-up banner, or the tail of an earlier scan.
    for (size_t at = 0; at + kDescriptorBytes <= received_.size(); ++at) {
      const auto rest = std::span(received_).subspan(at);
      const uint32_t word = number_in(rest.subspan(2, 4));
      const size_t size = word & 0x3FFFFFFF;
      if (rest[0] != 0xA5 || rest[1] != 0x5A || word >> 30 != (answer_type ? 0U : 1U)) continue;
      if (!answer_type) {
        Bytes type = {rest[6]};
        received_.erase(received_.begin(), received_.begin() + static_cast<ptrdiff_t>(at + kDescriptorBytes));
        return type;
      }
      if (rest[6] != *answer_type || rest.size() < kDescriptorBytes + size) continue;
      const auto data = rest.subspan(kDescriptorBytes, size);
      return Bytes(data.begin(), data.end());
    }
  }
  return std::nullopt;
}

bool Session::greet(int baud) {
  line_.set_baud(baud_ = baud);
  line_.write(encode(Request::kStop));  // A program that died may have left it scanning.
  std::this_thread::sleep_for(kAfterStop);
  const auto info = ask(Request::kInfo, {}, kInfoAnswer);
  if (!info || info->size() < 3) return false;
  model_ = info->front();
  firmware_ = number_in(std::span(*info).subspan(1, 2));
  return true;
}

// A reset is the documented way out of the protection stop.
void Session::check_health() {
  for (bool was_reset = false;; was_reset = true) {
    const auto health = ask(Request::kHealth, {}, kHealthAnswer);
    if (!health || health->size() < 3) throw JobError("the lidar on {} does not report its health", device_);
    const uint32_t code = number_in(std::span(*health).subspan(1, 2));
    if (health->front() == 1) log_warning(fmt::format("the lidar warns of fault {:#06x}", code));
    if (health->front() <= 1) return;
    if (was_reset)
      throw JobError("the lidar on {} has stopped with fault {:#06x}, and a reset did not clear it", device_,
                     code);
    line_.write(encode(Request::kReset));
    std::this_thread::sleep_for(kAfterReset);
  }
}

std::optional<uint32_t> Session::setting(uint32_t key, std::optional<uint32_t> mode) {
  Bytes payload = little_endian(key, 4);
  if (mode) std::ranges::copy(little_endian(*mode, 2), std::back_inserter(payload));
  const auto answer = ask(Request::kConfiguration, payload, kConfigurationAnswer);
  if (!answer || answer->size() <= 4 || number_in(*answer) != key) return std::nullopt;
  return number_in(std::span(*answer).subspan(4));
}

void Session::choose_mode() {
  if (firmware_ >= kFirstWithExpress) mode_ = {.format = Format::kCapsule, .sample_s = 250e-6};
  if (firmware_ < kFirstWithModes) return;
  std::optional<Mode> best;
  for (uint32_t id = 0, count = std::min(setting(kModeCount).value_or(0), kMostModes); id < count; ++id) {
    const auto format = format_of(setting(kModeFormat, id).value_or(0));
    const double sample_s = setting(kModeSampleTime, id).value_or(0) / 256e6;
    if (!format || sample_s == 0 || (best && best->sample_s <= sample_s)) continue;
    best = {id, *format, sample_s, setting(kModeDistance, id).value_or(256 * 12) / 256.0};
  }
  if (best) mode_ = *best;
}

// The A1's motor follows DTR, the A2's and A3's a duty, and the S series' a speed.
void Session::run_motor(bool on) const {
  const uint32_t series = model_ >> 4;
  line_.set_dtr(!on);
  if (series == 2 || series == 3) line_.write(encode(Request::kMotorPwm, little_endian(on ? 660 : 0, 2)));
  if (series >= 6) line_.write(encode(Request::kMotorSpeed, little_endian(on ? 600 : 0, 2)));
  std::this_thread::sleep_for(kAfterStop);
}

}  // namespace whimbrel::rplidar
