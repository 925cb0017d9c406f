// Turns a tally of flights into JSON, text and a report's sections.

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "whimbrel/cluster/ranks.h"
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

Section shown_flights(const Tally& tally, int successes, int failures,
                      const std::function<std::vector<Figure>(int)>& draw) {
  std::vector<int> shown;
  for (int flight = 0; cluster::leads() && flight < std::ssize(tally.flights); ++flight) {
    if (--(tally.flights[flight].outcome == Outcome::kReached ? successes : failures) >= 0)
      shown.push_back(flight);
  }
  std::vector<std::vector<Figure>> plots(shown.size());
  tbb::parallel_for(
      size_t{0}, shown.size(),
      [&](size_t i) { plots[i] = tbb::this_task_arena::isolate([&] { return draw(shown[i]); }); },
      tbb::simple_partitioner());
  Section section{"Flights"};
  for (std::vector<Figure>& figures : plots) std::ranges::move(figures, std::back_inserter(section.figures));
  return section;
}

Summary summarise(const Campaign& campaign, const Tally& tally, const std::string& skill, const Job& job) {
  Summary summary = summarise(tally, campaign.request, skill, job);
  if (job.out.empty()) return summary;
  const Needs needs = campaign.make_skill({})->needs();
  summary.sections.push_back(shown_flights(tally, kShownSuccesses, kShownFailures, [&](int flight) {
    const FlightRecord& record = tally.flights[flight];
    ScenarioRequest request = campaign.request;
    request.flight = flight;
    const Scenario scenario = campaign.lab.scenario(request, needs);
    std::string title =
        fmt::format("Flight {}: {}", flight, record.outcome == Outcome::kReached ? "reached" : record.cause);
    for (const auto& [tag, value] : record.tags) title += ", " + value;
    return flight_plots(scenario, fly_trial(scenario, campaign.make_skill(scenario.goal)), title);
  }));
  return summary;
}

}  // namespace whimbrel
