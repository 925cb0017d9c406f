#pragma once

#include <chrono>
#include <thread>

namespace whimbrel::cluster {

// MPI's own waits spin, and so starve the ranks that work whenever there are more ranks than processors.
// Asking also moves a message along, a small piece at a time, so it asks many times between sleeps.
template <class Condition>
void poll_until(Condition is_met) {
  using std::chrono::steady_clock;
  constexpr int kAsksInARow = 100;
  const auto start = steady_clock::now();
  for (int asks = 1; !is_met(); ++asks) {
    if (asks % kAsksInARow != 0) continue;
    const auto waited = steady_clock::now() - start;
    std::this_thread::sleep_for(std::min<steady_clock::duration>(waited / 16, std::chrono::milliseconds(5)));
  }
}

}  // namespace whimbrel::cluster
