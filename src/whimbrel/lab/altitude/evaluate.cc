#include <fmt/format.h>

#include "whimbrel/lab/altitude/lab.h"
#include "whimbrel/lab/altitude/measures.h"

namespace whimbrel::altitude {
namespace {

// The baseline that never looks.
class FlyStraight : public Skill {
 public:
  explicit FlyStraight(Goal goal) : goal_(std::move(goal)) {}

  Needs needs() const override { return {.launch_height_m = 1.5}; }

  Decision decide(const Observation& observation) override {
    const Vec2 to_target_W = goal_.target_W - observation.estimate->X_WB.position.head<2>();
    if (to_target_W.norm() < 0.5) return {.state = Decision::State::kArrived};
    const Vec2 velocity_W = std::min(goal_.speed_m_s, to_target_W.norm()) * to_target_W.normalized();
    return {VelocityCommand{{velocity_W.x(), velocity_W.y(), 0}}};
  }

 private:
  Goal goal_;
};

void add_row(const std::string& name, const Tally& tally, const char* key, Table& table, Summary& summary) {
  const Measures means = tally.mean_measures();
  const auto mean = [&](const char* measure) {
    return means.contains(measure) ? fmt::format("{:.2f}", means.at(measure)) : "-";
  };
  const std::vector<std::string>& row = table.rows.emplace_back(
      std::vector<std::string>{name, fmt::format("{:.1f}%", 100 * tally.success_rate()),
                               fmt::to_string(tally.count(Outcome::kCollided)), mean("ground_speed_share"),
                               mean("height_above_safe_path_m")});
  summary.text += fmt::format("\n{}: reached {}, {} collisions, speed share {}, {} m above the safe path",
                              row[0], row[1], row[2], row[3], row[4]);
  nlohmann::ordered_json item{{"name", name},
                              {"success_rate", tally.success_rate()},
                              {"collisions", tally.count(Outcome::kCollided)}};
  item.update(nlohmann::ordered_json(means));
  summary.json[key].push_back(item);
}

Table comparison_table(const std::string& title, const std::string& first_column) {
  return {title, {first_column, "reached", "collisions", "ground speed share", "height above safe path (m)"}};
}

void add_baselines(const Job& job, const Campaign& ours, const Tally& our_tally, Summary& summary) {
  Table table = comparison_table("On the same routes", "pilot");
  add_row("this model", our_tally, "compared", table, summary);
  for (const std::string& name : job.compare) {
    Campaign other = ours;
    other.label = "flying " + name;
    if (name == "straight") {
      other.make_skill = [](const Goal& goal) { return std::make_shared<FlyStraight>(goal); };
    } else if (name == "blank") {
      other.request.blank_camera = true;
    } else {
      other.make_skill = skill_maker("altitude", name, {});
    }
    add_row(name, fly_campaign(other), "compared", table, summary);
  }
  summary.sections.front().figures.emplace_back(table);
}

void add_speeds(const Job& job, Campaign campaign, Summary& summary) {
  Table table = comparison_table("By speed", "speed asked for");
  Series success{.name = "reached", .x = job.speeds_m_s};
  for (const double speed_m_s : job.speeds_m_s) {
    campaign.request.speed_m_s = speed_m_s;
    campaign.label = fmt::format("flying at {} m/s", speed_m_s);
    const Tally tally = fly_campaign(campaign);
    add_row(fmt::format("{} m/s", speed_m_s), tally, "by_speed", table, summary);
    success.y.push_back(100 * tally.success_rate());
  }
  summary.sections.front().figures.emplace_back(
      Plot{"Success against speed", "speed asked for (m/s)", "reached (%)", {success}});
  summary.sections.front().figures.emplace_back(table);
}

}  // namespace

Summary evaluate(const Job& job) {
  int flights = 100;
  job.recipe["eval"].read("flights", flights, 1, 1'000'000);
  Campaign campaign{altitude_lab(), skill_maker("altitude", job.model, job.settings), job.scenario,
                    job.flights.value_or(flights), measure_flight};
  campaign.request.seed = job.seed;
  // A wrong name is refused before the flights, not after them.
  for (const std::string& name : job.compare) {
    if (name != "straight" && name != "blank") skill_maker("altitude", name, {})({});
  }
  const Tally tally = fly_campaign(campaign);
  Summary summary = summarise(campaign, tally, "altitude", job);
  campaign.request.speed_m_s =
      job.scenario.speed_m_s.value_or(campaign.make_skill({})->needs().usual_speed_m_s);
  summary.json["speed_m_s"] = *campaign.request.speed_m_s;
  if (!job.compare.empty()) add_baselines(job, campaign, tally, summary);
  if (!job.speeds_m_s.empty()) add_speeds(job, campaign, summary);
  return summary;
}

}  // namespace whimbrel::altitude
