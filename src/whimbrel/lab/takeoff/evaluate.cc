#include <fmt/format.h>

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/lab/takeoff/lab.h"
#include "whimbrel/lab/text_table.h"
#include "whimbrel/skills/takeoff/skill.h"

namespace whimbrel::takeoff {
namespace {

constexpr int kMappedFlights = 1000;
constexpr int kFlightsPerWind = 200;
constexpr double kCopesShare = 0.95;

// What `--compare tune-pid tune-observer` found for the Iris in the study's gusts.
const AutopilotOptions kTunedPid = {.horizontal = {7.13, 14, 14.9, 2.14},
                                    .vertical = {2, 6.94, 5, 0},
                                    .derivative_filter_s = 0.0158,
                                    .max_tilt_rad = radians(44),
                                    .max_acceleration_m_s2 = 2.68};
const AutopilotOptions kTunedObserver = {.horizontal = {1.67, 18.8, 2.47, 1.77},
                                         .vertical = {2, 1.89, 5, 0},
                                         .derivative_filter_s = 0.00688,
                                         .observer_per_s = 6.78,
                                         .max_tilt_rad = radians(44),
                                         .max_acceleration_m_s2 = 3.01};

Vec3 goal_of(const Scenario& scenario) {
  return {scenario.goal.target_W.x(), scenario.goal.target_W.y(), *scenario.goal.target_height_m};
}

nlohmann::json to_json(const Episode& episode) {
  const Vec3& p = episode.last.position;
  const Quat& q = episode.last.rotation;
  return {episode.time_s,
          episode.peak_drift_m,
          episode.hold_s,
          episode.longest_hold_s,
          episode.arrival_s.value_or(-1),
          p.x(),
          p.y(),
          p.z(),
          q.w(),
          q.x(),
          q.y(),
          q.z()};
}

Episode episode_from(const std::vector<double>& n) {
  return {n[0],
          n[1],
          n[2],
          n[3],
          n[4] < 0 ? std::nullopt : std::optional(n[4]),
          {{n[5], n[6], n[7]}, {n[8], n[9], n[10], n[11]}}};
}

Campaign rival(const std::string& name, Campaign campaign) {
  campaign.label = "flying " + name;
  if (name == "satellite") {
    campaign.adjust = [](Scenario& scenario) { scenario.sim.noise = {}; };
    return campaign;
  }
  const bool tunes = name.starts_with("tune-");
  const std::string kind = tunes ? name.substr(5) : name;
  if (kind != "pid" && kind != "observer" && name != "untuned") {
    campaign.make_skill = skill_maker("takeoff", name, {});
    return campaign;
  }
  campaign.make_skill = [](const Goal& goal) {
    return make_takeoff_skill(nullptr, goal, Config::parse("by_autopilot: true", ""));
  };
  AutopilotOptions gains = kind == "pid"        ? kTunedPid
                           : kind == "observer" ? kTunedObserver
                                                : AutopilotOptions{};
  if (tunes) gains = tune_autopilot(campaign, gains);
  campaign.adjust = [gains](Scenario& scenario) { scenario.sim.autopilot = gains; };
  return campaign;
}

// The weakest peak gust, in whole m/s, at which fewer than 95% of take-offs hold the goal.
int giving_up_m_s(Campaign campaign) {
  campaign.flights = std::min(campaign.flights, kFlightsPerWind);
  int copes = 0;
  int fails = 32;
  while (fails - copes > 1) {
    const int gust_m_s = (copes + fails) / 2;
    campaign.request.wind_m_s = gust_m_s;
    campaign.label = fmt::format("gusts of {} m/s", gust_m_s);
    (fly_campaign(campaign).success_rate() >= kCopesShare ? copes : fails) = gust_m_s;
  }
  return fails;
}

void add_row(const std::string& name, const Campaign& campaign, const Flights& flights, Table& table,
             Summary& summary) {
  const int collisions = flights.tally.count(Outcome::kCollided);
  const int limit_m_s = giving_up_m_s(campaign);
  table.rows.push_back({name, fmt::format("{:.1f}%", 100 * flights.tally.success_rate()),
                        fmt::to_string(collisions), fmt::format("{:.3f}", flights.drift_quantile_m(0.5)),
                        fmt::format("{:.3f}", flights.drift_quantile_m(0.95)), fmt::to_string(limit_m_s)});
  summary.json["compared"].push_back({{"name", name},
                                      {"success_rate", flights.tally.success_rate()},
                                      {"collisions", collisions},
                                      {"drift_p95_m", flights.drift_quantile_m(0.95)},
                                      {"gives_up_m_s", limit_m_s}});
}

}  // namespace

double Flights::quantile(double share, const std::function<double(const Episode&)>& measure) const {
  std::vector<double> values(episodes.size());
  std::ranges::transform(episodes, values.begin(), measure);
  std::ranges::sort(values);
  return values[static_cast<size_t>(std::ceil(share * static_cast<double>(values.size()) - 1e-9)) - 1];
}

Episode episode_of(const Scenario& scenario, const Trial& trial) {
  Episode episode;
  for (const TrackPoint& point : trial.track)
    episode.watch(point.time_s - episode.time_s, point.X_WB, goal_of(scenario));
  episode.last.rotation = scenario.start.rotation.conjugate() * episode.last.rotation;
  return episode;
}

Campaign campaign_for(const Job& job) {
  Campaign campaign{takeoff_lab(), skill_maker("takeoff", job), job.scenario, flight_count(job, 1000)};
  campaign.request.seed = job.seed;
  campaign.journal = job.journal.get();
  return campaign;
}

Flights fly_flights(Campaign campaign) {
  campaign.watch = [&](int flight, const Scenario& scenario, const Trial& trial) {
    const Episode episode = episode_of(scenario, trial);
    nlohmann::json::binary_t visited_W;
    const Vec3 foot_W = goal_of(scenario) - Vec3(0, 0, kGoalHeightM);
    for (const TrackPoint& point :
         std::span(trial.track).first(flight < kMappedFlights ? trial.track.size() : 0)) {
      const Eigen::Vector3f p_W = (point.X_WB.position - foot_W).cast<float>();
      const auto* bytes = reinterpret_cast<const uint8_t*>(p_W.data());
      visited_W.insert(visited_W.end(), bytes, bytes + sizeof(p_W));
    }
    return nlohmann::json{{"episode", to_json(episode)}, {"visited", std::move(visited_W)}};
  };
  Flights flights{fly_campaign(campaign)};
  for (const FlightRecord& record : flights.tally.flights) {
    flights.episodes.push_back(episode_from(record.notes["episode"]));
    const nlohmann::json::binary_t& visited_W = record.notes["visited"].get_binary();
    for (size_t at = 0; at < visited_W.size(); at += sizeof(Eigen::Vector3f))
      flights.visited_W.emplace_back(
          Eigen::Vector3f(reinterpret_cast<const float*>(&visited_W[at])).cast<double>());
  }
  return flights;
}

Summary evaluate(const Job& job) {
  if (!job.speeds_m_s.empty())
    throw InputError("a take-off has no cruising speed; leave out --speeds, or vary --wind");
  const Campaign campaign = campaign_for(job);
  std::vector<Campaign> rivals;
  rivals.reserve(job.compare.size());
  for (const std::string& name : job.compare) rivals.push_back(rival(name, campaign));
  const Flights flights = fly_flights(campaign);
  Summary summary = summarise(campaign, flights.tally, "takeoff", job);

  const double gust_m_s = job.scenario.wind_m_s.value_or(usual_gust_m_s(airframe_of(job.scenario)));
  const double drift_m = flights.drift_quantile_m(0.95);
  summary.json.update({{"gust_m_s", gust_m_s},
                       {"drift_median_m", flights.drift_quantile_m(0.5)},
                       {"drift_p95_m", drift_m},
                       {"drift_max_m", flights.drift_quantile_m(1)}});
  summary.text += fmt::format(
      "\npeak drift in gusts of {:.1f} m/s: median {:.3f} m, 95th percentile {:.3f} m, worst {:.3f} m",
      gust_m_s, flights.drift_quantile_m(0.5), drift_m, flights.drift_quantile_m(1));
  Section& section = summary.sections.front();
  section.heading = "Take-offs in unseen gusts";
  std::get<Headlines>(section.figures.front())
      .items.push_back({fmt::format("{:.3f} m", drift_m), "peak drift, 95th percentile"});
  if (!job.out.empty()) std::ranges::move(heat_maps(flights.visited_W), std::back_inserter(section.figures));
  if (rivals.empty()) return summary;

  Table table{"In the same gusts",
              {"pilot", "held", "crashes", "median drift (m)", "95th percentile (m)", "gives up at (m/s)"}};
  add_row("this model", campaign, flights, table, summary);
  for (size_t i = 0; i < rivals.size(); ++i)
    add_row(job.compare[i], rivals[i], fly_flights(rivals[i]), table, summary);
  summary.text += "\n" + as_text(table);
  section.figures.emplace_back(table);
  return summary;
}

}  // namespace whimbrel::takeoff
