#pragma once

#include <chrono>
#include <thread>

namespace whimbrel::cluster {

// A rank that waits must not take a processor from one that works.
template <class Condition>
void poll_until(Condition is_met) {
  using std::chrono::steady_clock;
  const auto start = steady_clock::now();
  while (!is_met()) {
    const auto waited = steady_clock::now() - start;
    std::this_thread::sleep_for(std::min<steady_clock::duration>(waited / 16, std::chrono::milliseconds(2)));
  }
}

}  // namespace whimbrel::cluster
