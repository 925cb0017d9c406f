#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/vehicle.h"
#include "whimbrel/link/camera/frame_source.h"
#include "whimbrel/skills/skill.h"

namespace whimbrel {

struct Scenario;

struct VehicleRequest {
  std::string url;     // --vehicle
  std::string camera;  // --camera; may be empty.
  Needs needs;
  std::optional<Vec3> start_W;  // --start. A link that cannot place its vehicle refuses it.
  std::optional<Vec2> target_W;
  bool shadow = false;  // Only listen: nothing may change what the vehicle does.

  // What `--vehicle sim` would fly. Once a link has asked for it, the goal comes from it too; otherwise `fly`
  // refuses --world and the like. An onboard build leaves it empty.
  std::function<const Scenario&()> scenario;
  std::string world;  // --world; may be empty.
};

// What really happened to a simulated vehicle. It reaches track.csv and the outcome, never the skill.
struct Truth {
  std::vector<Estimate> path;  // Since the last call; the newest pose will do.
  std::optional<std::string> collided_with;
};

struct Connection {
  // Its frames, if it has any, may be of any size and field of view; `fly` maps them to the model's.
  // Unless it is lockstep, `land` may be called during `launch`, which must then give up and never arm.
  std::unique_ptr<Vehicle> vehicle;
  std::unique_ptr<FrameSource> camera;  // Set if the link itself serves `request.camera`.
  bool simulated = false;               // Certainly not a real vehicle, so it flies without --arm.
  std::function<Truth()> truth;         // If set, it is asked at each tick.
};

// A kind of --vehicle URL. Each registers itself from its own file.
class VehicleLink {
 public:
  VehicleLink() = default;
  VehicleLink(const VehicleLink&) = delete;
  VehicleLink& operator=(const VehicleLink&) = delete;
  virtual ~VehicleLink() = default;

  virtual std::vector<std::string> schemes() const = 0;  // Such as "udp".
  // Returns once the vehicle has been heard. It does not arm.
  virtual Connection connect(const VehicleRequest& request) = 0;
};

inline std::vector<std::unique_ptr<VehicleLink>>& vehicle_links() {
  static std::vector<std::unique_ptr<VehicleLink>> links;
  return links;
}

// Use it once in the link's file: const bool kRegistered = register_vehicle_link<MavlinkLink>();
template <class Kind>
bool register_vehicle_link() {
  vehicle_links().push_back(std::make_unique<Kind>());
  return true;
}

}  // namespace whimbrel
