// Turns a tally of flights into JSON, text and a report's sections.

#include <fmt/format.h>

#include "whimbrel/lab/evaluation.h"
#include "whimbrel/lab/flight_plots.h"

namespace whimbrel {
namespace {

constexpr int kShownSuccesses = 4;
constexpr int kShownFailures = 6;

std::string for_shell(const std::string& word) {
  constexpr const char* kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:";
  if (word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

std::string replay_command(const std::string& skill, const Job& job, const ScenarioRequest& request,
                           size_t flight) {
  if (job.pilot) return "";
  std::string command =
      fmt::format("whimbrel fly {} --seed {} --flight {}", for_shell(skill), request.seed, flight);
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) command += fmt::format(" {} {}", option, for_shell(value));
  };
  add("--model", job.model);
  add("--world", request.world);
  add("--light", request.light);
  add("--airframe", request.airframe);
  if (request.speed_m_s) add("--speed", fmt::to_string(*request.speed_m_s));
  if (request.wind_m_s) add("--wind", fmt::to_string(*request.wind_m_s));
  for (const std::string& folder : request.textures) add("--textures", folder);
  for (const std::string& setting : job.settings) add("--set", setting);
  if (request.blank_camera) command += " --blank-camera";
  if (request.depth_camera) command += " --depth-camera";
  return command + fmt::format(" --video --out runs/replay-{}-{}", request.seed, flight);
}

void add_breakdown(const Tally& tally, Summary& summary, Section& section) {
  std::map<std::string, std::map<std::string, Tally>> groups;
  std::map<std::string, int> causes;
  for (const FlightRecord& flight : tally.flights) {
    for (const auto& [tag, value] : flight.tags) groups[tag][value].flights.push_back(flight);
    if (flight.outcome != Outcome::kReached) ++causes[flight.cause];
  }
  for (const auto& [tag, values] : groups) {
    Table table{"By " + tag, {tag, "flights", "reached", "collisions"}};
    summary.text += fmt::format("\nby {}:", tag);
    for (const auto& [value, group] : values) {
      const int reached = group.count(Outcome::kReached);
      table.rows.push_back({value, fmt::to_string(group.flights.size()), fmt::to_string(reached),
                            fmt::to_string(group.count(Outcome::kCollided))});
      summary.json["by_" + tag][value] = {{"flights", group.flights.size()}, {"reached", reached}};
      summary.text += fmt::format("  {} {}/{}", value, reached, group.flights.size());
    }
    section.figures.emplace_back(table);
  }
  summary.json["by_cause"] = causes;
  if (causes.empty()) return;
  Table table{"Failures by cause", {"cause", "flights"}};
  summary.text += "\nby cause:";
  for (const auto& [cause, count] : causes) {
    table.rows.push_back({cause, fmt::to_string(count)});
    summary.text += fmt::format("  {} ({})", cause, count);
  }
  section.figures.emplace_back(table);
}

// A flight is repeatable, so the few that are shown are flown again rather than all being kept.
Section shown_flights(const Campaign& campaign, const Tally& tally) {
  Section section{"Flights"};
  const Needs needs = campaign.make_skill({})->needs();
  int successes = 0;
  int failures = 0;
  ScenarioRequest request = campaign.request;
  for (request.flight = 0; request.flight < campaign.flights; ++request.flight) {
    const FlightRecord& record = tally.flights[request.flight];
    const bool reached = record.outcome == Outcome::kReached;
    if (reached ? ++successes > kShownSuccesses : ++failures > kShownFailures) continue;
    const Scenario scenario = campaign.lab.scenario(request, needs);
    std::string title = fmt::format("Flight {}: {}", request.flight, reached ? "reached" : record.cause);
    for (const auto& [tag, value] : record.tags) title += ", " + value;
    for (Figure& plot :
         flight_plots(scenario, fly_trial(scenario, campaign.make_skill(scenario.goal)), title)) {
      section.figures.push_back(std::move(plot));
    }
  }
  return section;
}

}  // namespace

std::string label_of(std::string measure) {
  std::ranges::replace(measure, '_', ' ');
  if (measure.ends_with(" m")) measure.replace(measure.size() - 1, 1, "(m)");
  return measure;
}

Summary summarise(const Tally& tally, const ScenarioRequest& request, const std::string& skill,
                  const Job& job) {
  const auto flights = static_cast<int>(tally.flights.size());
  const int reached = tally.count(Outcome::kReached);
  const int collisions = tally.count(Outcome::kCollided);
  const auto [low, high] = success_interval(reached, flights);
  Summary summary{{{"flights", flights},
                   {"success_rate", tally.success_rate()},
                   {"success_interval", {low, high}},
                   {"collisions", collisions}}};
  const std::string share = fmt::format("{:.1f}%", 100 * tally.success_rate());
  const std::string interval = fmt::format("95% interval {:.1f} to {:.1f}%", 100 * low, 100 * high);
  summary.text =
      fmt::format("reached {} of {} ({}; {}), {} collisions", reached, flights, share, interval, collisions);
  Headlines headlines{{{share, fmt::format("of {} flights reached the target ({})", flights, interval)},
                       {fmt::to_string(collisions), "collisions"}}};
  for (const auto& [name, mean] : tally.mean_measures()) {
    summary.json[name] = mean;
    summary.text += fmt::format("\n{}: {:.2f}", name, mean);
    headlines.items.push_back({fmt::format("{:.2f}", mean), label_of(name)});
  }
  Section section{"Flights in unseen worlds", {headlines}};
  add_breakdown(tally, summary, section);

  Table failures{"Each failure", {"flight", "cause", "replay"}};
  summary.json["failures"] = nlohmann::ordered_json::array();
  for (size_t flight = 0; flight < tally.flights.size(); ++flight) {
    const FlightRecord& record = tally.flights[flight];
    if (record.outcome == Outcome::kReached) continue;
    const std::string replay = replay_command(skill, job, request, flight);
    failures.rows.push_back({fmt::to_string(flight), record.cause, replay});
    summary.json["failures"].push_back({{"flight", flight},
                                        {"outcome", name_of(record.outcome)},
                                        {"cause", record.cause},
                                        {"replay", replay}});
    summary.text += fmt::format("\n{}: {}", record.cause, replay);
  }
  if (!failures.rows.empty()) section.figures.emplace_back(failures);
  summary.sections = {section};
  return summary;
}

Summary summarise(const Campaign& campaign, const Tally& tally, const std::string& skill, const Job& job) {
  Summary summary = summarise(tally, campaign.request, skill, job);
  if (!job.out.empty()) summary.sections.push_back(shown_flights(campaign, tally));
  return summary;
}

}  // namespace whimbrel
