#include "whimbrel/cli/commands/job_options.h"

namespace whimbrel {
namespace {

class Learn : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    options_.declare_basics(arguments);
    options_.declare_recipe(arguments);
    options_.declare_collection(arguments);
    options_.declare_training(arguments);
    options_.declare_worlds(arguments);
    options_.declare_flying(arguments);
    arguments.text("--airframe", options_.job.scenario.airframe,
                   "iris, x500, crazyflie, bebop, or a vehicle file");
    arguments.integer("--flights", options_.job.flights, 1, 1'000'000,
                      "Test flights, instead of the recipe's number");
  }

  Result run() override {
    Job& job = options_.job;
    const Lab& lab = options_.prepare();
    if (job.out.empty()) job.out = fs::path("runs") / options_.skill;
    for (const char* result : {"model.onnx", "report.html"})
      refuse_overwrite(job.out / result, job.overwrite);
    const Summary trained = options_.make_model();
    Summary summary = lab.evaluate(job);
    summary.json["model"] = job.model;
    summary.json["training"] = trained.json;
    summary.text += "\nwrote " + job.model;
    summary.sections.insert(summary.sections.begin() + 1, trained.sections.begin(), trained.sections.end());
    return options_.finish("Learning " + options_.skill, summary);
  }

 private:
  JobOptions options_;
};

const bool kRegistered =
    register_command<Learn>("learn", "Collect, train and evaluate a skill; writes model.onnx and report.html",
                            "whimbrel learn altitude --out runs/altitude");

}  // namespace
}  // namespace whimbrel
