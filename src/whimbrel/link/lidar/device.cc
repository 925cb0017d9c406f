#include "whimbrel/link/lidar/device.h"

#include <charconv>
#include <cmath>
#include <utility>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"

namespace whimbrel::rplidar {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kSpinUp = 5s;  // It sends nothing until its motor runs steadily.
constexpr auto kSilence = 1s;
constexpr auto kRetry = 200ms;
constexpr float kWidestGapDeg = 90;
constexpr size_t kMostSamples = 20000;

// The names under /dev/serial/by-path hold colons of their own.
std::optional<int> take_baud(std::string& address) {
  const size_t colon = address.rfind(':');
  if (colon == std::string::npos) return std::nullopt;
  int baud = 0;
  const char* end = address.data() + address.size();
  if (std::from_chars(address.data() + colon + 1, end, baud).ptr != end) return std::nullopt;
  if (baud < 9600) throw InputError("--lidar {}: an A1 runs at 115200 baud, and an S1 at 256000", address);
  address.resize(colon);
  return baud;
}

}  // namespace

Device::Device(const std::string& address) : device_(address) {
  const std::optional<int> baud = take_baud(device_);
  session_ = std::make_unique<Session>(device_, baud);
  log_info(session_->describe());
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

std::optional<Turn> Device::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(newest_, std::nullopt);
}

void Device::run(const std::stop_token& stop) {
  const int baud = session_->baud();
  while (!stop.stop_requested()) {
    try {
      if (!session_) session_ = std::make_unique<Session>(device_, baud);
      read_turns(stop);
    } catch (const std::exception& error) {
      if (session_) log_warning(error.what());
      session_.reset();
      std::this_thread::sleep_for(kRetry);
    }
  }
}

// Turns are counted by angle, because a start flag may be lost and capsules have none.
void Device::read_turns(const std::stop_token& stop) {
  const Mode mode = session_->mode();
  Decoder decoder(mode.format);
  std::vector<Sample> turn;
  float swept_deg = 0;
  for (auto deadline = Clock::now() + kSpinUp; !stop.stop_requested();) {
    const std::vector<Sample> samples = decoder.read(session_->read(0.05));
    const auto now = Clock::now();
    for (size_t i = 0; i < samples.size(); ++i) {
      const float step_deg =
          turn.empty() ? 0 : std::remainder(samples[i].angle_deg - turn.back().angle_deg, 360.F);
      swept_deg += step_deg;
      const bool whole = swept_deg >= 360;
      const bool broken = std::abs(step_deg) > kWidestGapDeg || turn.size() > kMostSamples;
      if (whole && !broken) {
        const std::chrono::duration<double> since(mode.sample_s *
                                                  static_cast<double>(samples.size() - i + decoder.held()));
        const std::scoped_lock lock(mutex_);
        newest_ = {turn, mode, now - std::chrono::duration_cast<Clock::duration>(since)};
        deadline = now + kSilence;
      }
      if (whole || broken) {
        turn.clear();
        swept_deg = 0;
      }
      turn.push_back(samples[i]);
    }
    if (now > deadline) throw JobError("the lidar on {} has stopped turning or sending", device_);
  }
}

}  // namespace whimbrel::rplidar
