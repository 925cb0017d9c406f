#pragma once

// A Gazebo that is already running, reached through gz-transport: on loopback, unless GZ_IP names another
// address. While these objects last, its world is paused and moves only when they step it. So a slow machine
// loses no frame, and if this process is killed the vehicle does not fly on.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/vehicle.h"

namespace whimbrel {

inline const std::string kOurVehicle = "quadcopter";  // In gazebo/models.

// It takes velocity commands only. Its estimate is Gazebo's true pose.
class GazeboVehicle : public Vehicle {
 public:
  // Gazebo's name for the first thing touched between lift-off and the landing.
  virtual std::optional<std::string> collided_with() const = 0;

  // Every pose since the last call.
  virtual std::vector<Estimate> take_path() = 0;
};

// A camera that is added to the world and moved about.
class GazeboCamera {
 public:
  GazeboCamera() = default;
  GazeboCamera(const GazeboCamera&) = delete;
  GazeboCamera& operator=(const GazeboCamera&) = delete;
  virtual ~GazeboCamera() = default;

  virtual cv::Mat rgb_from(const Pose& X_WC, const Pinhole& lens) = 0;
};

// Both throw JobError if no Gazebo answers, and InputError if it lacks one of `expected_models`.

// Our quadcopter is added to a world that lacks it. The vehicle is moved to `start`, if that is given.
std::unique_ptr<GazeboVehicle> connect_gazebo_vehicle(const std::string& model,
                                                      const std::optional<Pose>& start,
                                                      const std::vector<std::string>& expected_models = {});

// If `vehicle` is our quadcopter, and is there but not among `expected_models`, an earlier flight left it,
// and it is taken out of sight.
std::unique_ptr<GazeboCamera> connect_gazebo_camera(const std::string& vehicle,
                                                    const std::vector<std::string>& expected_models = {});

}  // namespace whimbrel
