#include "whimbrel/cli/fly/live_view.h"
#include "whimbrel/flight/log_entries.h"

namespace whimbrel {
namespace {

class View : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.path("FLIGHT", folder_, "A folder that `fly` wrote");
    arguments.require("FLIGHT");
    view_.declare_viewer(arguments);
  }

  // The recording follows from the flight's files alone, so writing it again loses nothing.
  Result run() override {
    LoggedFlight::read(folder_);
    view_.start(folder_, false);
    Result result;
    view_.finish(result);
    result.failed = result.text.empty();
    return result;
  }

 private:
  fs::path folder_;
  LiveView view_;
};

const bool kRegistered =
    register_command<View>("view", "Show a past flight in Rerun, and record it", "whimbrel view runs/town");

}  // namespace
}  // namespace whimbrel
