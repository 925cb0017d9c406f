#include "whimbrel/cli/commands/job_options.h"
#include "whimbrel/report/video.h"

namespace whimbrel {
namespace {

constexpr const char* kVideoFile = "video.mp4";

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
    options_.claim({"report.html", kVideoFile});
    Summary trained;
    if (job.model.empty() && options_.recipe != "default") trained = options_.make_model();
    job.data = photos_;
    const fs::path video_file = job.out / kVideoFile;
    FlightVideo video(video_file, true);
    job.film = [&](const Observation& observation, const Decision& decision) {
      video.add(observation, decision);
    };
    Summary summary = lab.reproduce(job);
    if (video.finish()) {
      summary.json["video"] = video_file.string();
      summary.text += "\nwrote " + video_file.string();
    }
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
