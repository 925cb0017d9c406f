#include "whimbrel/cli/commands/job_options.h"
#include "whimbrel/cli/fly/options.h"
#include "whimbrel/core/error.h"
#include "whimbrel/lab/mission/lab.h"

namespace whimbrel {
namespace {

class Eval : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    Job& job = options_.job;
    options_.declare_basics(arguments,
                            "A skill, or a mission: a YAML file, or a shipped one such as journey");
    options_.declare_worlds(arguments);
    options_.declare_flying(arguments);
    arguments.text("--model", job.model, "An ONNX file; by default the shipped model");
    arguments.integer("--flights", job.flights, 1, 1'000'000, "How many");
    arguments.text("--airframe", job.scenario.airframe, "iris, x500, crazyflie, bebop, or a vehicle file");
    arguments.flag("--blank-camera", job.scenario.blank_camera, "Give the skill featureless frames");
    arguments.flag("--depth-camera", job.scenario.depth_camera,
                   "Give the frames depth too, which avoid uses");
    arguments.texts("--compare", job.compare,
                    "Also fly these: models, or baselines (straight, blank; avoid also has depth and high, "
                    "and trail camera-only)");
    arguments.numbers("--speeds", job.speeds_m_s, 1, 32,
                      "Also fly at each of these speeds, and plot success");
  }

  Result run() override {
    const Job& job = options_.job;
    if (!job.out.empty()) refuse_overwrite(job.out / "report.html", job.overwrite);
    if (Mission::is_meant_by(options_.skill)) return evaluate_mission();
    const Lab& lab = options_.prepare();
    for (const double speed_m_s : job.speeds_m_s) {
      if (speed_m_s < 0.1 || speed_m_s > 15)
        throw InputError("--speeds: {} is not from 0.1 to 15", speed_m_s);
    }
    return options_.finish("Evaluation of " + options_.skill, lab.evaluate(job));
  }

 private:
  Result evaluate_mission() const {
    const Job& job = options_.job;
    refuse_with_mission({{"--model", !job.model.empty(), "model"},
                         {"--set", !job.settings.empty(), "options"},
                         {"--speed", job.scenario.speed_m_s.has_value(), "speed_m_s"},
                         {"--speeds", !job.speeds_m_s.empty(), "speed_m_s"}});
    if (!job.compare.empty())
      throw InputError("--compare is for one skill; to fly a mission blind, give --blank-camera");
    const Mission loaded = Mission::load(options_.skill);
    return options_.finish("Evaluation of " + loaded.file.stem().string(),
                           mission::evaluate(loaded, options_.skill, job));
  }
  JobOptions options_;
};

const bool kRegistered = register_command<Eval>(
    "eval", "Fly a skill or a mission many times in unseen worlds; --out adds a report",
    "whimbrel eval altitude --flights 200 --speed 3 --compare straight blank");

}  // namespace
}  // namespace whimbrel
