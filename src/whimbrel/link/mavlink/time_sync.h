#pragma once

#include <optional>

namespace whimbrel::mavlink {

// Maps the autopilot's time since boot to our clock.
// No message arrives before it was stamped, so the quickest one bounds the offset from above, and round
// trips tell how long even that one took. A queue that builds up on the link thus shows as stale readings.
class TimeSync {
 public:
  void note_stamp(double boot_s, double now_s);

  // We asked at `asked_s`, the autopilot answered at `boot_s`, and the answer is here now.
  void note_round_trip(double asked_s, double boot_s, double now_s);

  double to_ours(double boot_s) const;

 private:
  std::optional<double> quickest_s_;  // The least of arrival minus stamp.
  std::optional<double> round_trip_s_;
  double updated_s_ = 0;
};

}  // namespace whimbrel::mavlink
