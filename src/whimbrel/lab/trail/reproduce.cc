// The study's results: its learning curves, its accuracy on unseen trails, and a film of a flight.

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "whimbrel/lab/evaluation.h"
#include "whimbrel/lab/flight_plots.h"
#include "whimbrel/lab/supervised.h"
#include "whimbrel/lab/text_table.h"
#include "whimbrel/lab/trail/colour_threshold.h"
#include "whimbrel/lab/trail/lab.h"
#include "whimbrel/lab/trail/views.h"
#include "whimbrel/lab/worlds.h"

namespace whimbrel::trail {
namespace {

constexpr int kPerForest = 30;
constexpr int kPictures = 3000;
constexpr double kFilmedM = 100;
constexpr int kFilmScale = 4;

std::vector<Sample> unseen_pictures(const Shooting& shooting, uint64_t seed, int count) {
  std::vector<Sample> samples(count);
  const auto photograph = [&](int first) {
    const Random random = evaluation_stream(seed, first).fork("pictures");
    const Photographer photographer(generate_forest(kStretch, random.fork("world")), "", photos_in({}));
    for (int i = first; i < std::min(first + kPerForest, count); ++i)
      samples[i] = photographer.rig_view(shooting, static_cast<Class>(i % 3), random.fork("sample", i));
  };
  tbb::parallel_for(0, count, kPerForest,
                    [&](int first) { tbb::this_task_arena::isolate([&] { photograph(first); }); });
  return samples;
}

void add_accuracy(const Model& model, const Job& job, Summary& summary) {
  const Shooting shooting(Config::parse(model.info().recipe, model.path().string() + " (its recipe)"));
  const std::vector<Sample> samples =
      unseen_pictures(shooting, job.seed, std::min(job.count.value_or(kPictures), kPictures));
  ConfusionMatrix confusion{
      "Where the trail runs", {kClassNames.begin(), kClassNames.end()}, std::vector(3, std::vector(3, 0))};
  Gallery gallery{"Some of the pictures"};
  int right = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    const std::string& said = model.info().classes[model.predict(samples[i].rgb).best_class()];
    const size_t predicted = std::ranges::find(confusion.classes, said) - confusion.classes.begin();
    ++confusion.counts[samples[i].label][std::min<size_t>(predicted, kRight)];
    right += said == kClassNames.at(samples[i].label) ? 1 : 0;
    if (i % (kPerForest + 1) == 0 && gallery.pictures.size() < 24)
      gallery.pictures.push_back(
          {samples[i].rgb, fmt::format("{}; taken for {}", kClassNames.at(samples[i].label), said)});
  }
  const double accuracy = right / static_cast<double>(samples.size());
  const ThresholdScore threshold = score_colour_threshold(samples);
  const auto percent = [](double share) { return fmt::format("{:.1f}%", 100 * share); };
  const Table table{
      "Three-class accuracy",
      {"method", "pictures", "accuracy"},
      {{"the study", "10490 real ones", "80 to 85%"},
       {"this model", fmt::format("{} of unseen simulated forests", samples.size()), percent(accuracy)},
       {"colour threshold: " + threshold.rule, "the same", percent(threshold.accuracy)},
       {"chance", "", "33.3%"}}};
  summary.json["accuracy"] = accuracy;
  summary.json["colour_threshold_accuracy"] = threshold.accuracy;
  summary.json["experiments"].push_back({{"name", "three-class accuracy"},
                                         {"outcome", accuracy >= 0.8 ? "reached" : "missed"},
                                         {"accuracy", accuracy},
                                         {"study_accuracy", {0.8, 0.85}}});
  summary.text += as_text(table);
  summary.sections.push_back({"Accuracy", {table, confusion, gallery}});
}

// Those of a model that this job has trained are shown by the command itself.
void add_curves(const Model& model, const Job& job, Summary& summary) {
  const fs::path folder = model.path().parent_path();
  if (model.path() == job.out / kModelFile) return;
  const fs::path record = model.path().filename() == kModelFile
                              ? folder / kRecordFile
                              : fs::path(model.path()).replace_extension(kRecordFile);
  if (fs::exists(record)) summary.sections.push_back(learning_curves(parse_record(read_file(record))));
}

void add_flight(const SkillMaker& make_skill, const Job& job, Summary& summary) {
  ScenarioRequest request = job.scenario;
  request.seed = job.seed;
  request.light = "day";
  Needs needs = make_skill({})->needs();
  needs.camera->width *= kFilmScale;
  needs.camera->height *= kFilmScale;
  const Scenario scenario = draw_scenario(request, needs, kFilmedM);
  const Trial trial =
      fly_trial(scenario, make_skill(scenario.goal), {.land_at_end = false, .on_decision = job.film});
  const std::string name = fmt::format("flight along {} m of trail", kFilmedM);
  summary.json["experiments"].push_back(
      {{"name", name}, {"outcome", name_of(trial.outcome)}, {"duration_s", trial.duration_s}});
  summary.text +=
      fmt::format("\n{}: {} after {:.1f} s {}", name, name_of(trial.outcome), trial.duration_s, trial.cause);
  summary.sections.push_back({"The filmed flight", flight_plots(scenario, trial, name_of(trial.outcome))});
}

}  // namespace

Summary reproduce(const Job& job) {
  const SkillMaker make_skill = skill_maker("trail", job);
  make_skill({});  // A model that is not the trail's is refused at once.
  const Model model(job.model.empty() ? "trail" : job.model);
  Summary summary;
  add_accuracy(model, job, summary);
  add_curves(model, job, summary);
  add_flight(make_skill, job, summary);
  return summary;
}

}  // namespace whimbrel::trail
