// Commands that the autopilot must acknowledge.

#include "whimbrel/core/error.h"
#include "whimbrel/link/mavlink/mavlink_vehicle.h"

namespace whimbrel::mavlink {
namespace {

constexpr int kMostRefusals = 3;

const char* name_of(MAV_RESULT result) {
  switch (result) {
    case MAV_RESULT_TEMPORARILY_REJECTED:
      return "temporarily rejected";
    case MAV_RESULT_DENIED:
      return "denied";
    case MAV_RESULT_UNSUPPORTED:
      return "unsupported";
    default:
      return "failed";
  }
}

}  // namespace

// A refusal is tried again, because its reason travels in a message of its own that may be lost, and because
// the command may have been carried out already, with its first answer lost.
void MavlinkVehicle::request(Lock& lock, const Request& order, const std::function<void()>& before_each_try) {
  const double start_s = now_s();
  std::optional<MAV_RESULT> refusal;
  for (int tries = 0, refusals = 0; tries < kMostTries && refusals < kMostRefusals; ++tries) {
    before_each_try();
    if (order.done()) return;
    session_.command(order.id, order.parameters, tries);
    await(lock, kWaitForAnswer_s, [&] { return order.done() || session_.answer(order.id); });
    const auto answer = session_.answer(order.id);
    if (order.done() || answer == MAV_RESULT_ACCEPTED) return;
    if (!answer) continue;
    refusal = answer;
    ++refusals;
    session_.invite_text();
    if (await(lock, 1, order.done)) return;
  }
  if (!refusal) {
    throw JobError("{} did not answer {} requests to {}; {}", firmware().name, kMostTries, order.action,
                   session_.why_no_answer());
  }
  throw JobError("{} refused to {} ({}): {}", firmware().name, order.action, name_of(*refusal),
                 reason_since(start_s));
}

std::string MavlinkVehicle::reason_since(double time_s) const {
  const std::string words = session_.said_since(time_s);
  return words.empty() ? "it gave no reason" : words;
}

}  // namespace whimbrel::mavlink
