#include "whimbrel/lab/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "whimbrel/lab/worlds.h"

namespace whimbrel {
namespace {

class FlyStraight : public Skill {
 public:
  FlyStraight(Goal goal, double launch_height_m, double climb_m)
      : goal_(std::move(goal)), launch_height_m_(launch_height_m), climb_m_(climb_m) {}

  Needs needs() const override { return {.launch_height_m = launch_height_m_}; }

  Decision decide(const Observation& observation) override {
    const Vec3& p_W = observation.estimate->X_WB.position;
    if (!height_m_) height_m_ = p_W.z() + climb_m_;
    const Vec2 to_target_W = goal_.target_W - p_W.head<2>();
    const bool there = to_target_W.norm() < 0.5;
    const double rise_m = (there ? goal_.target_height_m.value_or(p_W.z()) : *height_m_) - p_W.z();
    if (std::abs(rise_m) > 0.1 && climb_m_ != 0)
      return {VelocityCommand{{0, 0, std::clamp(rise_m, -1.0, 1.0)}}};
    if (there) return {.state = Decision::State::kArrived};
    const Vec2 velocity_W = std::min(goal_.speed_m_s, to_target_W.norm()) * to_target_W.normalized();
    return {VelocityCommand{{velocity_W.x(), velocity_W.y(), 0}}};
  }

 private:
  Goal goal_;
  double launch_height_m_;
  double climb_m_;
  std::optional<double> height_m_;
};

// Its columns are the measures of the skill's own flights.
class Comparison {
 public:
  Comparison(std::string title, std::string first_column, std::string key, const Tally& ours)
      : key_(std::move(key)),
        columns_(ours.mean_measures()),
        table_{std::move(title), {std::move(first_column), "reached", "collisions"}} {
    for (const auto& [measure, mean] : columns_) table_.header.push_back(label_of(measure));
  }

  void add(const std::string& name, const Tally& tally, Summary& summary) {
    const Measures means = tally.mean_measures();
    const int collisions = tally.count(Outcome::kCollided);
    std::vector<std::string> row = {name, fmt::format("{:.1f}%", 100 * tally.success_rate()),
                                    fmt::to_string(collisions)};
    summary.text += fmt::format("\n{}: reached {}, {} collisions", name, row[1], collisions);
    for (const auto& [measure, ours] : columns_) {
      row.push_back(means.contains(measure) ? fmt::format("{:.2f}", means.at(measure)) : "-");
      summary.text += fmt::format(", {} {}", label_of(measure), row.back());
    }
    table_.rows.push_back(row);
    nlohmann::ordered_json item{{"name", name},
                                {"success_rate", tally.success_rate()},
                                {"collisions", collisions},
                                {"flown_km", tally.flown_km()}};
    item.update(nlohmann::ordered_json(means));
    summary.json[key_].push_back(item);
  }

  const Table& table() const { return table_; }

 private:
  std::string key_;
  Measures columns_;
  Table table_;
};

void add_speeds(const Job& job, Campaign campaign, const Tally& ours, Summary& summary) {
  Comparison comparison("By speed", "speed asked for", "by_speed", ours);
  Series success{.name = "reached", .x = job.speeds_m_s};
  for (const double speed_m_s : job.speeds_m_s) {
    campaign.request.speed_m_s = speed_m_s;
    campaign.label = fmt::format("flying at {} m/s", speed_m_s);
    const Tally tally = fly_campaign(campaign);
    comparison.add(fmt::format("{} m/s", speed_m_s), tally, summary);
    success.y.push_back(100 * tally.success_rate());
  }
  summary.sections.front().figures.emplace_back(
      Plot{"Success against speed", "speed asked for (m/s)", "reached (%)", {success}});
  summary.sections.front().figures.emplace_back(comparison.table());
}

}  // namespace

SkillMaker fly_straight(double launch_height_m, double climb_m) {
  return [=](const Goal& goal) { return std::make_shared<FlyStraight>(goal, launch_height_m, climb_m); };
}

Summary evaluate_and_compare(const Lab& lab, const std::string& skill, const Job& job,
                             const std::function<Measures(const Scenario&, const Trial&)>& measure,
                             Baselines baselines) {
  const auto held = hold_if_file(job.scenario.world);
  Campaign campaign{lab, skill_maker(skill, job), job.scenario, flight_count(job, 100), measure};
  campaign.journal = job.journal.get();
  campaign.request.seed = job.seed;
  const Needs needs = campaign.make_skill({})->needs();
  baselines.emplace("straight",
                    [&](Campaign& other) { other.make_skill = fly_straight(needs.launch_height_m); });
  baselines.emplace("blank", [](Campaign& other) { other.request.blank_camera = true; });
  // A wrong name is refused before the flights, not after them.
  for (const std::string& name : job.compare) {
    if (baselines.contains(name)) continue;
    const SkillMaker make_skill = skill_maker(skill, name, {});
    make_skill({});
    baselines[name] = [make_skill](Campaign& other) { other.make_skill = make_skill; };
  }

  const Tally tally = fly_campaign(campaign);
  Summary summary = summarise(campaign, tally, skill, job);
  campaign.request.speed_m_s = job.scenario.speed_m_s.value_or(needs.usual_speed_m_s);
  summary.json["flown_km"] = tally.flown_km();
  summary.json["speed_m_s"] = *campaign.request.speed_m_s;
  if (!job.compare.empty()) {
    Comparison comparison("On the same routes", "pilot", "compared", tally);
    comparison.add("this model", tally, summary);
    for (const std::string& name : job.compare) {
      Campaign other = campaign;
      other.label = "flying " + name;
      baselines.at(name)(other);
      comparison.add(name, fly_campaign(other), summary);
    }
    summary.sections.front().figures.emplace_back(comparison.table());
  }
  if (!job.speeds_m_s.empty()) add_speeds(job, campaign, tally, summary);
  return summary;
}

}  // namespace whimbrel
