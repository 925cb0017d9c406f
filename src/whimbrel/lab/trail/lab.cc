#include "whimbrel/lab/trail/lab.h"

#include <fmt/format.h>

#include <algorithm>

#include "whimbrel/lab/collection.h"
#include "whimbrel/lab/comparison.h"
#include "whimbrel/skills/trail/options.h"
#include "whimbrel/skills/trail/sight.h"
#include "whimbrel/world/generate/forest/trail_map.h"

namespace whimbrel {
namespace {

Measures measure_flight(const Scenario& scenario, const Trial& trial) {
  const auto* map = std::any_cast<TrailMap>(&scenario.truth);
  if (map == nullptr) return {};
  double sum_m = 0;
  double furthest_m = 0;
  for (const TrackPoint& point : trial.track) {
    const double off_m = map->main().nearest(point.X_WB.position.head<2>()).distance_m;
    sum_m += off_m;
    furthest_m = std::max(furthest_m, off_m);
  }
  const auto station_at = [&](const TrackPoint& point) {
    return map->main().nearest(point.X_WB.position.head<2>()).station;
  };
  const double length_m =
      Trail::kStepM * std::abs(station_at(trial.track.back()) - station_at(trial.track.front()));
  return {{"speed_along_trail_m_s", length_m / std::max(trial.duration_s, 1e-3)},
          {"off_centre_m", sum_m / static_cast<double>(trial.track.size())},
          {"strayed_share", furthest_m > 4 ? 1 : 0}};
}

// With no failure, all that is known is that it is more than was flown.
void add_distance_between_failures(nlohmann::ordered_json& figures, int flights, const std::string& pilot,
                                   Summary& summary, Table& table) {
  const auto failures = std::lround(flights * (1 - figures["success_rate"].get<double>()));
  const double flown_km = figures["flown_km"];
  const double between_km = flown_km / static_cast<double>(std::max(failures, 1L));
  figures["km_between_failures"] = between_km;
  const std::string between = fmt::format("{}{:.3g} km", failures == 0 ? "over " : "", between_km);
  table.rows.push_back({pilot, fmt::format("{:.3g} km", flown_km), fmt::to_string(failures), between});
  summary.text +=
      fmt::format("\n{}: {} between failures ({} in {:.3g} km)", pilot, between, failures, flown_km);
}

class TrailLab : public Lab {
 public:
  Scenario scenario(const ScenarioRequest& request, const Needs& needs) const override {
    return trail::draw_scenario(request, needs);
  }

  bool learns_from_data() const override { return true; }

  Summary collect(const Job& job) const override {
    check_classifier_recipe(job.recipe, trail::kClassNames.size());
    return trail::collect(job);
  }

  Summary train(const Job& job) const override {
    trail::Options::read(job.recipe["fly"]);
    check_classifier_recipe(job.recipe, trail::kClassNames.size());
    return train_and_score_classifier(job, "trail");
  }

  Summary evaluate(const Job& job) const override {
    const auto without_sensors = [](Campaign& other) {
      other.adjust = [](Scenario& scenario) {
        scenario.sim.range_forward = false;
        scenario.sim.rangefinder = false;
      };
    };
    Summary summary =
        evaluate_and_compare(*this, "trail", job, measure_flight, {{"camera-only", without_sensors}});
    const int flights = summary.json["flights"];
    Table table{"Mean distance between failures", {"pilot", "flown", "failures", "between failures"}};
    add_distance_between_failures(summary.json, flights, "this model", summary, table);
    for (size_t i = 1; i <= job.compare.size(); ++i)
      add_distance_between_failures(summary.json["compared"][i], flights, job.compare[i - 1], summary, table);
    summary.sections.front().figures.emplace_back(table);
    return summary;
  }

  Summary reproduce(const Job& job) const override { return trail::reproduce(job); }
};

}  // namespace

const Lab& trail_lab() {
  static const TrailLab kLab;
  return kLab;
}

}  // namespace whimbrel
