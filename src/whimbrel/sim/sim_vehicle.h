#pragma once

#include <memory>
#include <optional>

#include "whimbrel/core/vehicle.h"
#include "whimbrel/sim/autopilot.h"
#include "whimbrel/sim/body.h"
#include "whimbrel/sim/estimator.h"
#include "whimbrel/sim/lidar.h"
#include "whimbrel/sim/mounted_camera.h"

namespace whimbrel {

struct SimOptions {
  Airframe airframe = load_airframe("iris");
  WindOptions wind;
  AutopilotOptions autopilot;
  SensorNoise noise;
  std::optional<bool> rangefinder;  // Empty follows the vehicle file.

  std::optional<CameraOptions> camera;
  Pose X_BC;
  double frames_per_s = 30;
  double camera_delay_s = 0;
  std::optional<Light> light;  // Replaces the world's.
  bool blank_camera = false;   // Frames are featureless grey, with sensor noise.
  bool depth_camera = false;
  bool range_forward = false;
  bool lidar = false;
  LidarOptions lidar_options;
};

// A `Body` with the built-in autopilot and noisy sensors. One that starts in the air hovers until it is
// told otherwise; one on the ground ignores commands until it is launched. The last command stays in force.
class SimVehicle : public Vehicle {
 public:
  SimVehicle(std::shared_ptr<const Scene> scene, const Pose& start, const SimOptions& options, Random random);

  bool lockstep() const override { return true; }
  double now_s() const override { return now_s_; }
  void wait_until(double time_s) override;
  Observation observe() override;

  // Returns once the climb is over, so time passes.
  void launch(double height_m) override;
  void send(const Command& command) override;
  void land() override;

  // Frames taken before this time are small and blank, which saves drawing them.
  void skip_frames_until(double time_s) {
    if (camera_) camera_->skip_until(time_s);
  }

  // These change the vehicle and its air between the legs of a mission. `refit` takes the camera and the
  // lidar.
  void refit(const SimOptions& options);
  void set_noise(const SensorNoise& noise) { estimator_.set_noise(noise); }
  void shelter(double wind_share) { body_.shelter(wind_share); }

  bool armed() const { return mode_ != Mode::kDisarmed; }

  // Ground truth, for lab/ only: `state()`, `track()` and `collision()`.
  const Body& truth() const { return body_; }

 private:
  enum class Mode { kDisarmed, kCommanded, kLanding };

  void step();
  void steer();
  VelocityCommand descent() const;

  Random random_;
  Body body_;
  Autopilot autopilot_;
  Estimator estimator_;
  std::optional<MountedCamera> camera_;
  std::optional<MountedLidar> lidar_;
  Random range_random_;
  double range_noise_m_;
  double max_range_m_;
  bool has_sonar_;
  std::optional<Range> ping_;

  Mode mode_;
  double now_s_ = 0;
  uint64_t steps_ = 0;
  Estimate estimate_;
  Command command_;
  AttitudeCommand target_;
};

}  // namespace whimbrel
