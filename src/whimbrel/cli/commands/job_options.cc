#include "whimbrel/cli/commands/job_options.h"

#include "whimbrel/core/progress.h"
#include "whimbrel/report/html.h"

namespace whimbrel {

void JobOptions::declare_basics(Arguments& arguments, const std::string& skill_help) {
  arguments.text("skill", skill, skill_help);
  arguments.require("skill");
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
  arguments.integer("--epochs", job.epochs, 1, 1'000'000, "Instead of the recipe's number");
  arguments.text("--init", job.init, "A model to start from: an ONNX file or a skill's name");
}

void JobOptions::declare_flying(Arguments& arguments) {
  arguments.number("--speed", job.scenario.speed_m_s, 0.1, 15, "Metres per second");
  arguments.number("--wind", job.scenario.wind_m_s, 0, 40, "The peak gust in metres per second");
  arguments.texts("--set", job.settings, "Change one of the skill's options, such as pass=around");
}

void JobOptions::declare_worlds(Arguments& arguments) {
  arguments.text("--world", job.scenario.world, "One kind of world, or an SDF file; by default every kind");
  arguments.text("--light", job.scenario.light,
                 "One of day, overcast, dusk, night, fog and glare; by default all");
  arguments.texts("--textures", job.scenario.textures, "Folders of photo textures and panoramas to mix in");
}

const Lab& JobOptions::prepare() {
  const Lab& lab = find_lab(skill);
  job.recipe = load_recipe(skill, recipe);
  return lab;
}

Summary JobOptions::make_model() {
  const Lab& lab = find_lab(skill);
  if (lab.learns_from_data()) {
    job.data = job.out / "data";
    log_info(lab.collect(job).text);
  }
  Summary trained = lab.train(job);
  log_info(trained.text);
  job.model = (job.out / "model.onnx").string();
  return trained;
}

Result JobOptions::finish(const std::string& title, Summary summary) const {
  if (!job.out.empty()) {
    const fs::path report = job.out / "report.html";
    write_report({title, std::move(summary.sections)}, report);
    summary.json["report"] = report.string();
    summary.text += "\nwrote " + report.string();
  }
  return {summary.json, summary.text};
}

}  // namespace whimbrel
