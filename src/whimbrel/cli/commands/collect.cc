#include "whimbrel/cli/commands/gazebo_link.h"
#include "whimbrel/cli/commands/job_command.h"
#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

class Collect : public JobCommand {
 public:
  void declare(Arguments& arguments) override {
    options_.declare_basics(arguments);
    options_.declare_recipe(arguments);
    options_.declare_collection(arguments);
    options_.declare_worlds(arguments);
    arguments.text("--vehicle", url_, "sim, or gz://MODEL for the images of a Gazebo that runs --world");
    arguments.require("--out");
  }

 protected:
  Result work() override {
    const Lab& lab = options_.prepare();
    if (!lab.learns_from_data()) {
      throw InputError("{0} learns by flying and needs no data set; run `whimbrel learn {0}`",
                       options_.skill);
    }
    if (url_ != "sim") options_.job.camera_source = gazebo_camera_source(url_, options_.job.scenario);
    options_.job.data = options_.job.out;
    const Summary summary = lab.collect(options_.job);
    return {summary.json, summary.text};
  }

 private:
  std::string url_ = "sim";
};

const bool kRegistered =
    register_command<Collect>("collect", "Make a labelled data set; run it again to resume",
                              "whimbrel collect altitude --count 5000 --out data/altitude");

}  // namespace
}  // namespace whimbrel
