#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "whimbrel/core/vehicle.h"

namespace whimbrel {

// Paces a loop by the vehicle's clock, with a whole number of ticks to each decision.
class Ticker {
 public:
  static constexpr double kFewestTicksPerS = 25;

  explicit Ticker(Vehicle& vehicle, double decisions_per_s = kFewestTicksPerS)
      : vehicle_(vehicle),
        ticks_per_decision_(static_cast<int64_t>(std::ceil(kFewestTicksPerS / decisions_per_s))),
        period_s_(1 / (decisions_per_s * ticks_per_decision_)),
        start_s_(vehicle.now_s()) {}

  // Ticks that have been missed are skipped, not rushed through.
  void wait() {
    tick_ = std::max(tick_ + 1, static_cast<int64_t>(elapsed_s() / period_s_));
    vehicle_.wait_until(start_s_ + tick_ * period_s_);
  }

  double elapsed_s() const { return vehicle_.now_s() - start_s_; }
  bool decision_due() const { return tick_ >= next_decision_; }
  void decision_asked() { next_decision_ = tick_ + ticks_per_decision_; }

 private:
  Vehicle& vehicle_;
  int64_t ticks_per_decision_;
  double period_s_;
  double start_s_;
  int64_t tick_ = 0;
  int64_t next_decision_ = 0;
};

}  // namespace whimbrel
