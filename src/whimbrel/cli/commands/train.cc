#include "whimbrel/cli/commands/job_command.h"
#include "whimbrel/cli/commands/training_options.h"
#include "whimbrel/core/error.h"
#include "whimbrel/lab/classify.h"
#include "whimbrel/lab/detection/detector.h"
#include "whimbrel/lab/supervised.h"
#include "whimbrel/learn/trainer_process.h"

namespace whimbrel {
namespace {

Summary train_on_boxes(Job job, const std::string& recipe_name, const TrainingOptions& changes) {
  if (job.data.empty())
    throw InputError("train detect needs --data: images with boxes in YOLO, COCO or VOC form");
  const bool is_file = fs::is_regular_file(recipe_name) || fs::path(recipe_name).has_extension();
  const std::string name = recipe_name == "default" ? "detect"
                           : is_file                ? recipe_name
                                                    : "detect-" + recipe_name;
  job.recipe = changes.applied_to(Config::load(find_resource("recipes", name, ".yaml"), "recipes"));
  job.recipe.allow_keys(
      {"name", "skill", "camera", "network", "detect", "train", "credits", "collect", "fly", "eval"});
  return train_detector(job, "detect");
}

class Train : public JobCommand {
 public:
  void declare(Arguments& arguments) override {
    options_.declare_basics(arguments);
    arguments.require("--out");
    arguments.texts("--data", data_,
                    "Labelled images; without it, a skill collects its own in OUT/data. Several are mixed");
    options_.declare_recipe(arguments);
    options_.declare_training(arguments);
    changes_.declare(arguments);
  }

 protected:
  Result work() override {
    Job& job = options_.job;
    if (!data_.empty()) {
      job.data = data_.front();
      job.more_data.assign(data_.begin() + 1, data_.end());
    }
    options_.claim({kModelFile, "report.html"});
    if (options_.skill == "classify") {
      return train_without_skill("Training a classifier", [&] {
        job.recipe = changes_.applied_to(changes_.classify_recipe(options_.recipe, job.init));
        return train_classifier(job);
      });
    }
    if (changes_.has_classes()) throw InputError("--classes is for `train classify`; leave it out");
    if (options_.skill == "detect")
      return train_without_skill("Training a detector",
                                 [&] { return train_on_boxes(job, options_.recipe, changes_); });
    return options_.finish("Training " + options_.skill, train_skill());
  }

 private:
  Result train_without_skill(const std::string& title, const std::function<Summary()>& train) const {
    check_device(options_.job.device);
    return options_.finish(title, JobOptions::train_on_ranks(train));
  }

  Summary train_skill() {
    const Lab& lab = options_.prepare();
    if (!lab.learns_from_data() && changes_.applied_to({}))
      throw InputError("{} learns by flying; change its network and rates in a --recipe", options_.skill);
    options_.job.recipe = changes_.applied_to(options_.job.recipe);
    if (options_.job.data.empty()) return options_.make_model();
    if (!lab.learns_from_data())
      throw InputError("{} learns by flying, not from data; leave out --data", options_.skill);
    return JobOptions::train_on_ranks([&] { return lab.train(options_.job); });
  }

  TrainingOptions changes_;
  std::vector<std::string> data_;
};

const bool kRegistered = register_command<Train>(
    "train", "Train a skill, or `classify` or `detect` on your own images; writes model.onnx",
    "whimbrel train classify --data photos --out runs/photos");

}  // namespace
}  // namespace whimbrel
