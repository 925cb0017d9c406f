#pragma once

// Messages for the user. All go to standard error, which keeps standard output for results.

#include <memory>
#include <string>

namespace whimbrel {

void log_info(const std::string& message);
void log_warning(const std::string& message);

// For a process that works beside the one that speaks. Call it before any thread starts.
void silence_log();

// A bar on a terminal; elsewhere a line for each tenth of the work. Safe to advance from several threads.
class Progress {
 public:
  Progress(std::string label, size_t total, size_t already_done = 0);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(size_t steps = 1, const std::string& note = "");

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace whimbrel
