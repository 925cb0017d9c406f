#include "whimbrel/link/lidar/lidar_vehicle.h"

#include <fmt/format.h>

#include <limits>

#include "whimbrel/core/progress.h"
#include "whimbrel/core/scan.h"

namespace whimbrel {

// Seen from the vehicle's left, down, ahead and up follow each other clockwise, as the lidar's angles do.
Scan to_scan(const rplidar::Turn& turn, const LidarMount& mount) {
  Scan scan{.max_distance_m = turn.mode.max_distance_m};
  double age_s = turn.mode.sample_s * static_cast<double>(turn.samples.size());
  for (const rplidar::Sample& sample : turn.samples) {
    const double angle_rad = mount.zero_rad + (mount.top_faces_left ? 1 : -1) * radians(sample.angle_deg);
    age_s -= turn.mode.sample_s;
    scan.beams.push_back({static_cast<float>(kPi + wrap_angle(angle_rad - kPi)),
                          sample.distance_m > 0 ? sample.distance_m : std::numeric_limits<float>::infinity(),
                          static_cast<float>(age_s)});
  }
  return scan;
}

Observation LidarVehicle::observe() {
  const std::scoped_lock lock(mutex_);
  Observation observation = vehicle_.observe();
  if (observation.estimate) history_.remember(*observation.estimate);
  if (const auto turn = device_->take()) {
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - turn->ended;
    Scan scan = to_scan(*turn, mount_);
    scan.time_s = vehicle_.now_s() - waited.count();
    if (const auto X_WB = history_.at(scan.time_s)) {
      scan.X_WB = *X_WB * Pose{mount_.position_B};
      const auto at = [&](double angle_deg) { return distance_towards(scan, radians(angle_deg)); };
      if (!scan_) {
        log_info(
            fmt::format("check the lidar's mounting: it sees {:.2f} m down, {:.2f} m ahead, {:.2f} m up and "
                        "{:.2f} m behind",
                        at(0), at(90), at(180), at(270)));
      }
      scan_ = std::move(scan);
    }
  }
  observation.scan = scan_;
  return observation;
}

}  // namespace whimbrel
