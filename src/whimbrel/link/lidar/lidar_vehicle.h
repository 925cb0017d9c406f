#pragma once

#include "whimbrel/core/fitted_vehicle.h"
#include "whimbrel/core/pose_history.h"
#include "whimbrel/link/lidar/device.h"

namespace whimbrel {

// A lidar on its side, so that it spins in the vehicle's x-z plane.
struct LidarMount {
  bool top_faces_left = true;
  double zero_rad = 0;  // The angle in a `Scan` of the lidar's own zero.
  Vec3 position_B = Vec3::Zero();
};

// The turn's beams in the body's angles. Its time and pose are left to the caller.
Scan to_scan(const rplidar::Turn& turn, const LidarMount& mount);

// A vehicle with scans from a real lidar, each paired with the lidar's pose at its time.
class LidarVehicle : public FittedVehicle {
 public:
  LidarVehicle(Vehicle& vehicle, std::unique_ptr<rplidar::Device> device, LidarMount mount)
      : FittedVehicle(vehicle), device_(std::move(device)), mount_(std::move(mount)) {}

  Observation observe() override;

 private:
  std::unique_ptr<rplidar::Device> device_;
  LidarMount mount_;
  std::mutex mutex_;
  PoseHistory history_;
  std::optional<Scan> scan_;
};

}  // namespace whimbrel
