#include "whimbrel/flight/mission_result.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

namespace whimbrel {
namespace {

const FlownLeg& deciding_leg(const std::vector<FlownLeg>& legs) {
  const auto failed = std::ranges::find_if_not(legs, &FlownLeg::reached);
  return failed == legs.end() ? legs.back() : *failed;
}

size_t last_begun(const MissionResult& result) {
  return result.leg_at(std::numeric_limits<double>::infinity()) - 1;
}

}  // namespace

void MissionResult::judge(const std::optional<std::string>& collision,
                          const std::function<std::string(size_t leg)>& fault_of_arrival) {
  if (collision) {
    legs[last_begun(*this)].outcome = "collided";
    legs[last_begun(*this)].reason = *collision;
  }
  for (size_t i = 0; i < legs.size(); ++i) {
    if (!legs[i].reached()) continue;
    legs[i].reason = fault_of_arrival(i);
    if (!legs[i].reason.empty()) legs[i].outcome = "aborted";
  }
}

std::string MissionResult::outcome() const {
  // A collision is never hidden behind an earlier, lesser failure.
  const FlownLeg& last = legs[last_begun(*this)];
  return last.outcome == "collided" ? last.outcome : deciding_leg(legs).outcome;
}

std::string MissionResult::reason() const {
  std::string text;
  for (const FlownLeg& leg : legs) {
    if (leg.begin_s && !leg.reached())
      text += fmt::format("{}{}: {}", text.empty() ? "" : "; ", leg.name, leg.reason);
  }
  return text;
}

double MissionResult::duration_s() const { return legs[last_begun(*this)].end_s() - legs.front().start_s(); }

int MissionResult::leg_at(double time_s) const {
  const auto begun =
      std::ranges::count_if(legs, [&](const FlownLeg& leg) { return leg.begin_s && *leg.begin_s <= time_s; });
  return legs.empty() ? 0 : std::max(1, static_cast<int>(begun));
}

Table MissionResult::table() const {
  Table table{"Legs", {"Leg", "Outcome", "Begins, s", "Launch or hand-over, s", "Flown, s", "Held, s"}};
  for (const FlownLeg& leg : legs) {
    auto& row = table.rows.emplace_back();
    row = {leg.name, leg.outcome + (leg.reason.empty() ? "" : ": " + leg.reason)};
    for (const double time_s : {leg.begin_s.value_or(0), leg.hand_over_s, leg.duration_s, leg.held_s})
      row.push_back(leg.begin_s ? fmt::format("{:.1f}", time_s) : "");
  }
  return table;
}

nlohmann::ordered_json MissionResult::json() const {
  auto list = nlohmann::ordered_json::array();
  for (const FlownLeg& leg : legs) {
    list.push_back({{"name", leg.name}, {"outcome", leg.outcome}, {"reason", leg.reason}});
    if (!leg.begin_s) continue;
    list.back().update({{"begin_s", *leg.begin_s},
                        {"hand_over_s", leg.hand_over_s},
                        {"duration_s", leg.duration_s},
                        {"held_s", leg.held_s}});
  }
  return list;
}

}  // namespace whimbrel
