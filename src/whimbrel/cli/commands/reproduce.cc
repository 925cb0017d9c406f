#include "whimbrel/cli/commands/job_options.h"

namespace whimbrel {
namespace {

class Reproduce : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    options_.declare_basics(arguments);
    options_.declare_recipe(arguments);
    options_.declare_collection(arguments);
    options_.declare_training(arguments);
    options_.declare_flying(arguments);
    arguments.text("--model", options_.job.model,
                   "Fly this ONNX file instead of training or using the shipped one");
    arguments.path("--data", photos_, "Labelled photos that avoid's detectors are scored on too");
  }

  Result run() override {
    Job& job = options_.job;
    const Lab& lab = options_.prepare();
    if (job.out.empty()) job.out = fs::path("runs") / ("reproduce-" + options_.skill);
    refuse_overwrite(job.out / "report.html", job.overwrite);
    Summary trained;
    if (job.model.empty() && options_.recipe != "default") trained = options_.make_model();
    job.data = photos_;
    Summary summary = lab.reproduce(job);
    if (!trained.json.empty()) summary.json["training"] = trained.json;
    summary.sections.insert(summary.sections.end(), trained.sections.begin(), trained.sections.end());
    return options_.finish("The " + options_.skill + " study, reproduced", summary);
  }

 private:
  JobOptions options_;
  fs::path photos_;
};

const bool kRegistered =
    register_command<Reproduce>("reproduce", "Fly a study's experiments and set our figures beside its own",
                                "whimbrel reproduce altitude --out runs/study");

}  // namespace
}  // namespace whimbrel
