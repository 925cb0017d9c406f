#include "whimbrel/cli/commands/job_command.h"
#include "whimbrel/cli/fly/options.h"
#include "whimbrel/core/error.h"
#include "whimbrel/lab/mission/lab.h"
#include "whimbrel/lab/worlds.h"

namespace whimbrel {
namespace {

class Eval : public JobCommand {
 public:
  void declare(Arguments& arguments) override {
    Job& job = options_.job;
    options_.declare_basics(arguments,
                            "A skill, or a mission: a YAML file, or a shipped one such as journey");
    options_.declare_worlds(arguments);
    options_.declare_flying(arguments);
    options_.declare_evaluation(arguments);
    arguments.text("--model", job.model, "An ONNX file; by default the shipped model");
    arguments.flag("--blank-camera", job.scenario.blank_camera, "Give the skill featureless frames");
    arguments.flag("--depth-camera", job.scenario.depth_camera,
                   "Give the frames depth too, which avoid uses");
    arguments.texts("--compare", job.compare,
                    "Also fly these: models, or baselines (straight, blank; avoid also has depth and high, "
                    "and trail camera-only)");
    arguments.numbers("--speeds", job.speeds_m_s, 1, 32,
                      "Also fly at each of these speeds, and plot success");
  }

 protected:
  Result work() override {
    const Job& job = options_.job;
    if (!job.out.empty()) options_.claim({"report.html"});
    const auto held = hold_if_file(job.scenario.world);
    if (Mission::is_meant_by(options_.skill)) return evaluate_mission();
    const Lab& lab = options_.prepare();
    for (const double speed_m_s : job.speeds_m_s) {
      if (speed_m_s < kSlowestMS || speed_m_s > kFastestMS)
        throw InputError("--speeds: {} is not from {} to {}", speed_m_s, kSlowestMS, kFastestMS);
    }
    options_.open_journal();
    return options_.finish("Evaluation of " + options_.skill, lab.evaluate(job));
  }

 private:
  Result evaluate_mission() {
    const Job& job = options_.job;
    refuse_with_mission({{"--model", !job.model.empty(), "model"},
                         {"--set", !job.settings.empty(), "options"},
                         {"--speed", job.scenario.speed_m_s.has_value(), "speed_m_s"},
                         {"--speeds", !job.speeds_m_s.empty(), "speed_m_s"}});
    if (!job.compare.empty())
      throw InputError("--compare is for one skill; to fly a mission blind, give --blank-camera");
    const Mission loaded = Mission::load(options_.skill);
    options_.open_journal(&loaded);
    return options_.finish("Evaluation of " + loaded.file.stem().string(),
                           mission::evaluate(loaded, options_.skill, job));
  }
};

const bool kRegistered = register_command<Eval>(
    "eval", "Fly a skill or a mission many times in unseen worlds; --out adds a report",
    "whimbrel eval altitude --flights 200 --speed 3 --compare straight blank");

}  // namespace
}  // namespace whimbrel
