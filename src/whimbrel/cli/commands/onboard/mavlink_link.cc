#include "whimbrel/cli/commands/onboard/mavlink_link.h"

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/link/mavlink/remote.h"

namespace whimbrel {
namespace {

using mavlink::Simulation;

// Notes the true path as time passes, even during a launch, when no one is asking.
class WatchedSimulation : public Simulation {
 public:
  explicit WatchedSimulation(std::shared_ptr<Simulation> simulation) : simulation_(std::move(simulation)) {}

  void advance_to(double time_s) override {
    simulation_->advance_to(time_s);
    const mavlink::Truth now = truth();
    if (now.time_s < next_note_s_) return;
    next_note_s_ = now.time_s + 0.019;
    path_.push_back({now.time_s, now.X_WB, now.velocity_W});
  }
  mavlink::Truth truth() const override { return simulation_->truth(); }
  void start_camera(const Pinhole& lens, double frames_per_s) override {
    simulation_->start_camera(lens, frames_per_s);
  }
  std::optional<Picture> take() override { return simulation_->take(); }

  Truth news() { return {std::exchange(path_, {}), truth().collided_with}; }

 private:
  std::shared_ptr<Simulation> simulation_;
  std::vector<Estimate> path_;
  double next_note_s_ = 0;
};

class SharedCamera : public FrameSource {
 public:
  explicit SharedCamera(std::shared_ptr<FrameSource> source) : source_(std::move(source)) {}
  std::optional<Picture> take() override { return source_->take(); }

 private:
  std::shared_ptr<FrameSource> source_;
};

class MavlinkLink : public VehicleLink {
 public:
  std::vector<std::string> schemes() const override { return mavlink::kSchemes; }

  Connection connect(const VehicleRequest& request) override {
    const auto address = mavlink::Address::parse(request.url);
    mavlink::LinkOptions options{.name = request.url,
                                 .system = address.system,
                                 .key = address.key,
                                 .pose_rate_hz = address.slow() ? 20.0 : 50.0,
                                 .shadow = request.shadow,
                                 .start_W = request.start_W.value_or(Vec3::Zero())};
    if (!lower_case(request.camera).starts_with("sim://")) return {mavlink::connect(address.open(), options)};
    if (request.start_W)
      throw InputError("the simulation places this vehicle; give --start to `whimbrel serve`");
    const auto server = mavlink::Address::parse(request.camera, {"sim"});
    auto port = address.open();
    options.simulation = mavlink::connect_simulation(server.place, server.number);
    return connect_simulated(std::move(port), options, request.needs);
  }
};

const bool kRegistered = register_vehicle_link<MavlinkLink>();

}  // namespace

Connection connect_simulated(std::unique_ptr<mavlink::Port> port, mavlink::LinkOptions options,
                             const Needs& needs) {
  const auto simulation = std::make_shared<WatchedSimulation>(options.simulation);
  options.simulation = simulation;
  options.start_W = simulation->truth().X_WB.position;
  if (needs.camera) simulation->start_camera(*needs.camera, needs.decisions_per_s);
  return {mavlink::connect(std::move(port), options), std::make_unique<SharedCamera>(simulation), true,
          [simulation] { return simulation->news(); }};
}

}  // namespace whimbrel
