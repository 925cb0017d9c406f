#include "whimbrel/cli/commands/onboard/mavlink_link.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/lab/scenario.h"
#include "whimbrel/serve/rig.h"

namespace whimbrel {
namespace {

// ardupilot://PROGRAM and px4://PROGRAM: the flight of `--vehicle sim`, through the real autopilot.
class AutopilotLink : public VehicleLink {
 public:
  std::vector<std::string> schemes() const override { return {"ardupilot", "px4"}; }

  Connection connect(const VehicleRequest& request) override {
    if (request.shadow || !request.camera.empty()) {
      throw InputError("{} has its own camera and no pilot; leave out --camera and --shadow", request.url);
    }
    const Scenario& scenario = request.scenario();
    auto port = mavlink::listen_udp("127.0.0.1", 0);
    const RigOptions options{.autopilot = lower_case(request.url).starts_with("px4")
                                              ? sitl::Autopilot::kPx4
                                              : sitl::Autopilot::kArduPilot,
                             .program = request.url.substr(request.url.find("://") + 3),
                             .mavlink_port = port->local_port(),
                             .speedup = std::numeric_limits<double>::infinity()};
    if (options.program.empty()) throw InputError("name the autopilot's program: {}PATH", request.url);
    const auto rig =
        std::make_shared<Rig>(scenario.scene, scenario.start, scenario.sim, scenario.random, options);

    // An autopilot boots on the ground, so a start in the air is flown up to.
    const double height_m = scenario.start.position.z() - rig->truth().X_WB.position.z();
    return connect_simulated(
        std::move(port),
        {.name = request.url, .least_launch_height_m = height_m, .simulation = rig, .boots_now = true},
        request.needs);
  }
};

const bool kRegistered = register_vehicle_link<AutopilotLink>();

}  // namespace
}  // namespace whimbrel
