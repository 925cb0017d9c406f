#include "whimbrel/cli/commands/job_options.h"
#include "whimbrel/core/error.h"
#include "whimbrel/lab/supervised.h"

namespace whimbrel {
namespace {

Summary train_classifier(const Job& job, const std::string& recipe_name) {
  if (job.data.empty())
    throw InputError("train classify needs --data: a folder that holds one folder of images for each class");
  const Config recipe = Config::load(
      find_resource("recipes", recipe_name == "default" ? "classify" : recipe_name, ".yaml"), "recipes");
  // A skill's recipe serves too; its other sections are then not read.
  recipe.allow_keys({"name", "skill", "camera", "network", "train", "credits", "collect", "fly", "eval"});
  const TrainedModel trained = train_supervised(
      {recipe, "classify", job.data, job.out, job.init, job.epochs, job.seed, job.overwrite});
  const TrainingRecord& record = trained.record;
  const Metrics& last = record.epochs.back().validation;
  return {
      {{"model", trained.model.string()},
       {"samples", record.samples},
       {"skipped", record.skipped},
       {"validation_samples", record.validation_samples},
       {"accuracy", last.accuracy},
       {"balanced_accuracy", last.balanced_accuracy},
       {"images_per_s", record.images_per_s}},
      fmt::format("wrote {}; accuracy {:.1f}%, balanced {:.1f}%, on {} validation images of {}; {} skipped",
                  trained.model.string(), 100 * last.accuracy, 100 * last.balanced_accuracy,
                  record.validation_samples, record.samples, record.skipped),
      trained.sections};
}

class Train : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    options_.declare_basics(arguments);
    arguments.require("--out");
    arguments.path("--data", options_.job.data,
                   "Labelled images; without it, a skill collects its own in OUT/data");
    options_.declare_recipe(arguments);
    options_.declare_training(arguments);
  }

  Result run() override {
    const Job& job = options_.job;
    for (const char* result : {kModelFile, "report.html"}) refuse_overwrite(job.out / result, job.overwrite);
    return options_.finish("Training " + options_.skill, options_.skill == "classify"
                                                             ? train_classifier(job, options_.recipe)
                                                             : train_skill());
  }

 private:
  Summary train_skill() {
    const Lab& lab = options_.prepare();
    if (options_.job.data.empty()) return options_.make_model();
    if (!lab.learns_from_data())
      throw InputError("{} learns by flying, not from data; leave out --data", options_.skill);
    return lab.train(options_.job);
  }

  JobOptions options_;
};

const bool kRegistered = register_command<Train>(
    "train", "Train a skill, or `classify` for your own class folders; writes model.onnx",
    "whimbrel train classify --data photos --out runs/photos");

}  // namespace
}  // namespace whimbrel
