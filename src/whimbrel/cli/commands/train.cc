#include "whimbrel/cli/commands/job_options.h"
#include "whimbrel/core/error.h"
#include "whimbrel/lab/detection/detector.h"
#include "whimbrel/lab/supervised.h"

namespace whimbrel {
namespace {

void refuse_more_data(const Job& job, const Config& recipe) {
  if (!job.more_data.empty() && !recipe["detect"])
    throw InputError("only a detector trains on several data sets; give one --data");
}

Summary train_classifier(const Job& job, const std::string& recipe_name) {
  refuse_more_data(job, {});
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

Summary train_on_boxes(Job job, const std::string& recipe_name) {
  if (job.data.empty())
    throw InputError("train detect needs --data: images with boxes in YOLO, COCO or VOC form");
  const bool is_file = fs::is_regular_file(recipe_name) || fs::path(recipe_name).has_extension();
  const std::string name = recipe_name == "default" ? "detect"
                           : is_file                ? recipe_name
                                                    : "detect-" + recipe_name;
  job.recipe = Config::load(find_resource("recipes", name, ".yaml"), "recipes");
  job.recipe.allow_keys(
      {"name", "skill", "camera", "network", "detect", "train", "credits", "collect", "fly", "eval"});
  return train_detector(job, "detect");
}

class Train : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    options_.declare_basics(arguments);
    arguments.require("--out");
    arguments.texts(
        "--data", data_,
        "Labelled images; without it, a skill collects its own in OUT/data. A detector takes several");
    options_.declare_recipe(arguments);
    options_.declare_training(arguments);
  }

  Result run() override {
    Job& job = options_.job;
    if (!data_.empty()) {
      job.data = data_.front();
      job.more_data.assign(data_.begin() + 1, data_.end());
    }
    for (const char* result : {kModelFile, "report.html"}) refuse_overwrite(job.out / result, job.overwrite);
    if (options_.skill == "detect")
      return options_.finish("Training a detector", train_on_boxes(job, options_.recipe));
    return options_.finish("Training " + options_.skill, options_.skill == "classify"
                                                             ? train_classifier(job, options_.recipe)
                                                             : train_skill());
  }

 private:
  Summary train_skill() {
    const Lab& lab = options_.prepare();
    refuse_more_data(options_.job, options_.job.recipe);
    if (options_.job.data.empty()) return options_.make_model();
    if (!lab.learns_from_data())
      throw InputError("{} learns by flying, not from data; leave out --data", options_.skill);
    return lab.train(options_.job);
  }

  JobOptions options_;
  std::vector<std::string> data_;
};

const bool kRegistered = register_command<Train>(
    "train", "Train a skill, or `classify` or `detect` on your own images; writes model.onnx",
    "whimbrel train classify --data photos --out runs/photos");

}  // namespace
}  // namespace whimbrel
