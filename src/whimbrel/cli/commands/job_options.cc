#include "whimbrel/cli/commands/job_options.h"

#include "whimbrel/cluster/ranks.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/lab/evaluation.h"
#include "whimbrel/learn/trainer_process.h"
#include "whimbrel/report/html.h"

namespace whimbrel {

void JobOptions::declare_basics(Arguments& arguments, const std::string& skill_help) {
  arguments.text("SKILL", skill, skill_help);
  arguments.require("SKILL");
  arguments.seed(job.seed);
  arguments.path("--out", job.out, "The folder for the results");
  arguments.overwrite(job.overwrite);
}

void JobOptions::declare_recipe(Arguments& arguments) {
  arguments.text("--recipe", recipe, "default, paper, or a YAML file");
}

void JobOptions::declare_collection(Arguments& arguments) {
  arguments.integer("--count", job.count, 1, 100'000'000,
                    "Images to collect, instead of the recipe's number");
}

void JobOptions::declare_training(Arguments& arguments) {
  arguments.integer("--epochs", job.epochs, 1, 100'000, "Instead of the recipe's number");
  arguments.text("--init", job.init, "A model to start from: an ONNX file or a skill's name");
  arguments.text("--device", job.device, "What trains: cpu, cuda, or cuda:N");
}

void JobOptions::declare_flying(Arguments& arguments) {
  arguments.number("--speed", job.scenario.speed_m_s, kSlowestMS, kFastestMS, "Metres per second");
  arguments.number("--wind", job.scenario.wind_m_s, 0, 40, "The peak gust in metres per second");
  arguments.texts("--set", job.settings, "Change one of the skill's options, such as pass=around");
}

void JobOptions::declare_worlds(Arguments& arguments) {
  arguments.text("--world", job.scenario.world, "One kind of world, or an SDF file; by default every kind");
  arguments.text("--light", job.scenario.light,
                 "One of day, overcast, dusk, night, fog and glare; by default all");
  arguments.texts("--textures", job.scenario.textures, "Folders of photo textures and panoramas to mix in");
}

void JobOptions::declare_evaluation(Arguments& arguments) {
  arguments.integer("--flights", job.flights, 1, 1'000'000, "Test flights, instead of the recipe's number");
  arguments.text("--airframe", job.scenario.airframe, "iris, x500, crazyflie, bebop, or a vehicle file");
}

void JobOptions::claim(const std::vector<std::string>& results) const {
  if (!cluster::leads()) return;  // A rank that lags could find what the leader has just written.
  for (const std::string& result : results) refuse_overwrite(job.out / result, job.overwrite);
}

void JobOptions::open_journal(const Mission* mission) {
  if (cluster::leads()) job.journal = std::make_shared<Journal>(job, fingerprint_of(job, skill, mission));
}

Summary JobOptions::train_on_ranks(const std::function<Summary()>& train) {
  Summary summary;
  lead_or_help_training([&] { summary = train(); });
  return summary;
}

const Lab& JobOptions::prepare() {
  const Lab& lab = find_lab(skill);
  job.recipe = load_recipe(skill, recipe);
  flight_count(job, 1);  // So that a slip in the last section does not show only after the first has run.
  if (lab.learns_from_data()) check_device(job.device);
  return lab;
}

Summary JobOptions::make_model(const std::function<void()>& before_training) {
  const Lab& lab = find_lab(skill);
  claim({kModelFile});
  // Slips in these would otherwise show only after the collection or the training.
  if (!job.settings.empty()) skill_maker(skill, "", job.settings)({});
  if (!job.scenario.airframe.empty()) load_airframe(job.scenario.airframe);
  if (!job.init.empty() && lab.learns_from_data())
    Model(job.init).require(job.recipe["detect"] ? ModelInfo::Kind::kDetector : ModelInfo::Kind::kClassifier);
  if (lab.learns_from_data()) {
    job.data = job.out / "data";
    log_info(lab.collect(job).text);
  }
  before_training();
  Summary trained = train_on_ranks([&] { return lab.train(job); });
  log_info(trained.text);
  job.model = (job.out / kModelFile).string();
  return trained;
}

Result JobOptions::finish(const std::string& title, Summary summary) const {
  if (!job.out.empty() && cluster::leads()) {
    const fs::path report = job.out / "report.html";
    write_report({title, std::move(summary.sections)}, report);
    summary.json["report"] = report.string();
    summary.text += "\nwrote " + report.string();
  }
  if (job.journal) job.journal->discard();
  return {summary.json, summary.text};
}

}  // namespace whimbrel
