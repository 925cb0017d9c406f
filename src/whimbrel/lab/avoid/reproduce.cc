// The study reports no figures, only that its drone saw the box. So its method is measured here, beside ours.

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "whimbrel/lab/avoid/lab.h"
#include "whimbrel/lab/avoid/seeing.h"
#include "whimbrel/lab/flight_plots.h"
#include "whimbrel/lab/text_table.h"

namespace whimbrel::avoid {
namespace {

constexpr int kScoredFrames = 200;

struct Method {
  std::string name;
  Model model;
};

struct Experiment {
  const char* name;
  const char* world;
  const char* light;
  bool depth_camera = false;
};

// The environments and the sensor of the study's future work.
constexpr std::array<Experiment, 5> kExperiments = {{{"home", "home", "day"},
                                                     {"office", "office", "day"},
                                                     {"dark", "home", "night"},
                                                     {"outdoors", "yard", "day"},
                                                     {"depth camera", "warehouse", "day", true}}};

// The job's model takes the place of the shipped one of its kind.
std::vector<Method> methods_of(const Job& job) {
  std::vector<Method> methods = {{"default", Model("avoid")}, {"paper", Model("avoid-paper")}};
  if (job.model.empty()) return methods;
  const Model given(job.model);
  methods[given.info().kind == ModelInfo::Kind::kDetector ? 0 : 1].model = given;
  return methods;
}

Table score_methods(const std::vector<Method>& methods, const Job& job, Summary& summary) {
  Table table{"Seeing the box", {"recipe", "images", "count", "mAP50", "precision", "recall"}};
  for (const Method& method : methods) {
    nlohmann::ordered_json scores = score_seeing(method.model, job.seed, kScoredFrames, job.data).json;
    for (const char* images : {"generated", "generated_strictly", "photos"}) {
      if (!scores.contains(images)) continue;
      const auto figure = [&](const char* key) {
        return fmt::format("{:.3f}", scores[images][key].get<double>());
      };
      table.rows.push_back({method.name, images, scores[images]["images"].dump(), figure("map50"),
                            figure("precision"), figure("recall")});
    }
    scores["model"] = method.model.path().string();
    summary.json["seeing"][method.name] = scores;
  }
  return table;
}

struct Flown {
  std::string name;
  Trial trial;
  double speed_m_s = 0;
  std::vector<Figure> plots;
};

Flown fly_experiment(const SkillMaker& make_skill, const std::string& recipe, size_t number, const Job& job) {
  const Experiment& experiment = kExperiments.at(number);
  ScenarioRequest request = job.scenario;
  request.seed = job.seed;
  request.flight = static_cast<int>(number);
  request.world = experiment.world;
  request.light = experiment.light;
  request.depth_camera = experiment.depth_camera;
  const Scenario scenario = draw_scenario(request, make_skill({})->needs());
  Flown flown{fmt::format("{}, {}", experiment.name, recipe), fly_trial(scenario, make_skill(scenario.goal)),
              scenario.goal.speed_m_s};
  flown.plots = flight_plots(scenario, flown.trial, flown.name);
  return flown;
}

}  // namespace

Summary reproduce(const Job& job) {
  const std::vector<Method> methods = methods_of(job);
  std::vector<SkillMaker> makers;
  for (const Method& method : methods) {
    makers.push_back(skill_maker("avoid", method.model.path().string(), job.settings));
    makers.back()({});
  }
  Summary summary;
  const Table seeing = score_methods(methods, job, summary);
  std::vector<Flown> flights(kExperiments.size() * methods.size());
  tbb::parallel_for(size_t{0}, flights.size(), [&](size_t i) {
    const size_t method = i % methods.size();
    flights[i] = fly_experiment(makers[method], methods[method].name, i / methods.size(), job);
  });

  Table flying{"Flying past boxes", {"experiment", "speed", "time", "outcome"}};
  Section plots{"Flights"};
  for (const Flown& flown : flights) {
    const Trial& trial = flown.trial;
    flying.rows.push_back({flown.name, fmt::format("{:g} m/s", flown.speed_m_s),
                           fmt::format("{:.1f} s", trial.duration_s),
                           trial.cause.empty() ? name_of(trial.outcome) : trial.cause});
    summary.json["experiments"].push_back({{"name", flown.name},
                                           {"outcome", name_of(trial.outcome)},
                                           {"cause", trial.cause},
                                           {"speed_m_s", flown.speed_m_s},
                                           {"duration_s", trial.duration_s}});
    std::ranges::copy(flown.plots, std::back_inserter(plots.figures));
  }
  summary.text = as_text(seeing) + "\n" + as_text(flying);
  const Paragraph about{
      "The study gives no figures and does not steer. Its detector, a classifier of grey crops that is run "
      "on "
      "random boxes in one frame of five, is scored here and flown by the same pilot as ours."};
  summary.sections = {{"The study's method beside ours", {about, seeing, flying}}, plots};
  return summary;
}

}  // namespace whimbrel::avoid
