#include <ctime>
#include <deque>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/lab/takeoff/environment.h"
#include "whimbrel/lab/takeoff/lab.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/learn/reinforcement/dqn.h"
#include "whimbrel/learn/reinforcement/ppo.h"

namespace whimbrel::takeoff {
namespace {

constexpr size_t kRecentEpisodes = 500;
constexpr double kLearntShare = 0.95;
constexpr size_t kPlottedEpisodes = 1000;

double processor_s() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

struct Trained {
  Mlp network;
  Summary summary;
};

// The share of take-offs that held the goal, and their mean peak drift.
std::pair<double, double> recent_form(std::span<const Episode> episodes, size_t count) {
  std::pair<double, double> form;
  for (const Episode& episode : episodes.last(std::min(count, episodes.size()))) {
    form.first += episode.held() ? 1.0 / static_cast<double>(count) : 0;
    form.second += episode.peak_drift_m / static_cast<double>(std::min(count, episodes.size()));
  }
  return form;
}

Trained by_ppo(const Job& job, const Task& task, const Random& random) {
  PpoSettings settings = PpoSettings::parse(job.recipe["train"]);
  settings.rounds = job.epochs.value_or(settings.rounds);
  const double start_s = processor_s();
  std::deque<TakeoffEnvironment> fleets;
  std::vector<Environment*> environments(settings.vehicles / kPpoCopies);
  for (Environment*& one : environments)
    one = &fleets.emplace_back(task, kPpoCopies, random.fork("fleet", fleets.size()));
  const Environment::Sizes sizes = fleets.front().sizes();
  if (sizes.choices > 0) job.recipe["train"]["algorithm"].fail("ppo needs `control: attitude` or `motors`");
  Trained trained{Mlp(job.recipe["network"], sizes.observations, sizes.actions, 0.01, random.fork("actor"))};
  if (!job.init.empty()) trained.network.load(job.init, sizes.actions);

  Progress progress("training", settings.rounds);
  nlohmann::ordered_json& json = trained.summary.json;
  std::vector<Episode> episodes;
  Series success{"held the goal"};
  Series drift{"mean peak drift"};
  int64_t samples = 0;
  train_ppo(trained.network, environments, settings, random, [&](double reward) {
    samples += int64_t{settings.vehicles} * settings.steps;
    for (TakeoffEnvironment& fleet : fleets) {
      for (const auto& finished : fleet.take_finished()) episodes.push_back(finished.second);
    }
    const auto [share, drift_m] = recent_form(episodes, kRecentEpisodes);
    if (share >= kLearntShare && !json.contains("samples_to_95")) {
      json.update({{"samples_to_95", samples}, {"processor_s_to_95", processor_s() - start_s}});
    }
    success.x.push_back(1e-6 * static_cast<double>(samples));
    success.y.push_back(100 * share);
    drift.y.push_back(drift_m);
    progress.advance(
        1, fmt::format("{:.0f}% held, drift {:.3f} m, reward {:.4f}", 100 * share, drift_m, reward));
  });
  drift.x = success.x;
  json.update(
      {{"samples", samples}, {"episodes", episodes.size()}, {"processor_s", processor_s() - start_s}});
  std::vector<Episode> plotted;
  for (size_t i = 0; i < episodes.size(); i += episodes.size() / kPlottedEpisodes + 1)
    plotted.push_back(episodes[i]);
  Section section{"Training", episode_plots(plotted, task.options.decisions_per_s)};
  section.figures.insert(section.figures.begin(),
                         {Plot{"Success while training", "million steps", "take-offs (%)", {success}},
                          Plot{"Drift while training", "million steps", "metres", {drift}},
                          Paragraph{fmt::format("Below are {} of the {} training take-offs, evenly spaced.",
                                                plotted.size(), episodes.size())}});
  trained.summary.sections = {section};
  return trained;
}

Trained by_dqn(const Job& job, const Task& task, const Random& random) {
  DqnSettings settings = DqnSettings::parse(job.recipe["train"]);
  settings.episodes = job.epochs.value_or(settings.episodes);
  TakeoffEnvironment environment(task, 1, random.fork("fleet"));
  const Environment::Sizes sizes = environment.sizes();
  if (sizes.choices == 0) job.recipe["train"]["algorithm"].fail("dqn needs `control: discrete`");
  Trained trained{
      Mlp(job.recipe["network"], sizes.observations, settings.outputs(sizes.choices), 0.1, random.fork("q"))};
  if (!job.init.empty()) trained.network.load(job.init, sizes.choices);

  Progress progress("training", settings.episodes);
  std::vector<Episode> episodes;
  Plot actions{
      "Actions in the whole episode", "episode", "actions", {{"all"}, {"exploring"}, {"exploiting"}}};
  int64_t samples = 0;
  train_dqn(trained.network, environment, settings, random, [&](const DqnEpisode& episode) {
    samples += episode.actions;
    for (const auto& finished : environment.take_finished()) episodes.push_back(finished.second);
    for (size_t i = 0;
         const int count : {episode.actions, episode.explored, episode.actions - episode.explored}) {
      Series& series = actions.series[i++];
      series.x.push_back(static_cast<double>(series.x.size() + 1));
      series.y.push_back(count);
    }
    const auto [share, drift_m] = recent_form(episodes, 100);
    progress.advance(1, fmt::format("{:.0f}% held, drift {:.2f} m", 100 * share, drift_m));
  });
  trained.summary.json = {{"samples", samples}, {"episodes", settings.episodes}};
  trained.summary.sections = {{"Training", episode_plots(episodes, task.options.decisions_per_s)}};
  trained.summary.sections[0].figures.emplace_back(actions);
  return trained;
}

}  // namespace

Summary train(const Job& job) {
  job.recipe.allow_keys({"name", "skill", "credits", "task", "network", "train", "fly", "eval"});
  if (job.device != "cpu") throw InputError("takeoff learns in seconds on the processor; leave out --device");
  if (!job.data.empty())
    throw InputError("takeoff learns by flying, and reads no data set; leave out --data");
  const fs::path model = job.out / "model.onnx";
  refuse_overwrite(model, job.overwrite);
  const Task task = Task::parse(job.recipe, airframe_of(job.scenario), job.scenario.wind_m_s);
  const bool ppo = job.recipe["train"]["algorithm"].choice({"ppo", "dqn"}) == "ppo";
  Trained trained = (ppo ? by_ppo : by_dqn)(job, task, training_stream(job.seed, 0).fork("takeoff"));

  const std::string vehicle =
      fmt::format("fly: {{rotors: {}, hover_speed: {:.6f}}}", task.options.rotors, task.options.hover_speed);
  const std::unique_ptr<Wiring> wiring = make_wiring(task.options);
  ModelInfo info{.kind = ModelInfo::Kind::kPolicy,
                 .skill = "takeoff",
                 .input_size = {wiring->inputs(), 1},
                 .recipe = job.recipe.changed_by(Config::parse(vehicle, "the vehicle")).dump()};
  job.recipe.read("credits", info.credits);
  write_file(model, trained.network.to_onnx(wiring->outputs(), info));

  Summary& summary = trained.summary;
  summary.json.update({{"skipped", 0}, {"gust_m_s", task.gust_m_s}, {"model", model.string()}});
  summary.text = fmt::format("wrote {}; trained for {} in gusts of {:.1f} m/s, over {} steps", model.string(),
                             task.airframe.name, task.gust_m_s, summary.json["samples"].get<int64_t>());
  return summary;
}

}  // namespace whimbrel::takeoff
