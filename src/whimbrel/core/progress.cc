#include "whimbrel/core/progress.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <indicators/progress_bar.hpp>
#include <mutex>

#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

spdlog::logger& logger() {
  static const auto shared = [] {
    auto made = spdlog::stderr_logger_mt("whimbrel");
    made->set_pattern("%v");
    return made;
  }();
  return *shared;
}

}  // namespace

void log_info(const std::string& message) { logger().info(printable(message)); }
void log_warning(const std::string& message) { logger().warn("warning: " + printable(message)); }

void silence_log() { logger().set_level(spdlog::level::off); }

struct Progress::State {
  std::string label;
  size_t total;
  size_t done;
  std::mutex mutex;
  std::unique_ptr<indicators::ProgressBar> bar;
};

Progress::Progress(std::string label, size_t total, size_t already_done)
    : state_(std::make_unique<State>(std::move(label), std::max<size_t>(total, 1), already_done)) {
  if (isatty(STDERR_FILENO) == 0 || logger().level() == spdlog::level::off) return;
  namespace option = indicators::option;
  state_->bar = std::make_unique<indicators::ProgressBar>(
      option::BarWidth{24}, option::PrefixText{state_->label + " "}, option::ShowPercentage{true},
      option::ShowRemainingTime{true}, option::Stream{std::cerr});
}

Progress::~Progress() {
  if (state_->bar && !state_->bar->is_completed()) std::cerr << '\n';
}

void Progress::advance(size_t steps, const std::string& note) {
  const std::scoped_lock lock(state_->mutex);
  const size_t before = 100 * state_->done / state_->total;
  state_->done = std::min(state_->done + steps, state_->total);
  const size_t percent = 100 * state_->done / state_->total;
  if (state_->bar && percent != before) {
    state_->bar->set_option(indicators::option::PostfixText{note});
    state_->bar->set_progress(percent);
  } else if (percent / 10 != before / 10) {
    log_info(fmt::format("{} {}% {}", state_->label, percent, note));
  }
}

}  // namespace whimbrel
