#include "whimbrel/link/mavlink/time_sync.h"

#include <algorithm>

namespace whimbrel::mavlink {

void TimeSync::note_stamp(double boot_s, double now_s) {
  // The bound leaks, to follow a slower clock. Without round trips nothing else would correct it.
  const double leak = round_trip_s_ ? 1e-3 : 5e-2;
  const double offset_s = now_s - boot_s;
  quickest_s_ = std::min(offset_s, quickest_s_.value_or(offset_s) + leak * (now_s - updated_s_));
  updated_s_ = now_s;
}

void TimeSync::note_round_trip(double asked_s, double boot_s, double now_s) {
  const double took_s = now_s - asked_s;
  if (took_s < 0 || took_s > 2) return;  // The answer to someone else's question, or too late to help.
  round_trip_s_ = std::min(took_s, round_trip_s_.value_or(took_s));
  note_stamp(boot_s, now_s);
  // Nor can the answer precede the question.
  quickest_s_ = std::max(*quickest_s_, asked_s - boot_s + *round_trip_s_ / 2);
}

double TimeSync::to_ours(double boot_s) const {
  return boot_s + quickest_s_.value_or(0) - round_trip_s_.value_or(0) / 2;
}

}  // namespace whimbrel::mavlink
