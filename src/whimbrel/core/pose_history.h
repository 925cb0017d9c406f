#pragma once

#include <deque>
#include <optional>

#include "whimbrel/core/observation.h"

namespace whimbrel {

// The last two seconds of estimates, for pairing a reading with the pose at its time.
class PoseHistory {
 public:
  void remember(const Estimate& estimate);

  // Empty if the time is too far outside what is remembered.
  std::optional<Pose> at(double time_s) const;

 private:
  std::deque<Estimate> estimates_;
};

}  // namespace whimbrel
