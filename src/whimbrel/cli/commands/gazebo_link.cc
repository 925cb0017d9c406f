#include "whimbrel/cli/commands/gazebo_link.h"

#include "whimbrel/cli/vehicle_links.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/link/gazebo/gazebo.h"
#include "whimbrel/world/sdf/load.h"

namespace whimbrel {
namespace {

std::string model_in(const std::string& url) {
  const std::string scheme = "gz://";
  if (!lower_case(url).starts_with(scheme) || url.size() == scheme.size()) {
    throw InputError("--vehicle {}: name a model in Gazebo, such as gz://quadcopter", url);
  }
  return url.substr(scheme.size());
}

void require_sdf(const std::string& world) {
  if (!world.empty() && !is_generated(world)) return;
  throw InputError(
      "--world must name the SDF file that Gazebo runs; `whimbrel export` writes one for a generated world");
}

class GazeboLink : public VehicleLink {
 public:
  std::vector<std::string> schemes() const override { return {"gz"}; }

  Connection connect(const VehicleRequest& request) override {
    const std::string model = model_in(request.url);
    if (request.shadow) throw InputError("--shadow needs a pilot, and gz:// has none; leave it out");
    std::optional<Pose> start;
    std::vector<std::string> expected_models;
    if (!request.world.empty()) {
      require_sdf(request.world);
      const Scenario& scenario = request.scenario();
      if (scenario.sim.light || scenario.sim.wind.gust_peak_m_s > 0 || scenario.sim.blank_camera) {
        throw InputError(
            "--light, --wind and --blank-camera do not reach Gazebo; change its world's file instead");
      }
      if (scenario.sim.depth_camera)
        throw InputError(
            "--depth-camera does not reach Gazebo; give its vehicle an rgbd_camera sensor instead");
      if (request.start_W || !request.target_W) start = scenario.start;
      expected_models = sdf_model_names(scenario.scene->world());
    } else if (request.start_W) {
      const Vec2 line_W = request.target_W.value_or(request.start_W->head<2>()) - request.start_W->head<2>();
      start = Pose{*request.start_W, from_roll_pitch_yaw(0, 0, yaw_towards(line_W.head<2>()))};
    }
    std::unique_ptr<GazeboVehicle> vehicle = connect_gazebo_vehicle(model, start, expected_models);
    GazeboVehicle* gazebo = vehicle.get();
    return {.vehicle = std::move(vehicle), .simulated = true, .truth = [gazebo] {
              return Truth{gazebo->take_path(), gazebo->collided_with()};
            }};
  }
};

const bool kRegistered = register_vehicle_link<GazeboLink>();

}  // namespace

CameraSource gazebo_camera_source(const std::string& url, const ScenarioRequest& request) {
  const std::string model = model_in(url);
  require_sdf(request.world);
  if (!request.light.empty())
    throw InputError("--light does not reach Gazebo; change its world's file instead");
  const std::shared_ptr<GazeboCamera> camera =
      connect_gazebo_camera(model, sdf_model_names(load_sdf(request.world)));
  return [camera](const Pose& X_WC, const Pinhole& lens) { return camera->rgb_from(X_WC, lens); };
}

}  // namespace whimbrel
