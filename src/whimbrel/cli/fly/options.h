#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/cli/vehicle_links.h"
#include "whimbrel/flight/limits.h"
#include "whimbrel/link/camera/camera_vehicle.h"

namespace whimbrel {

// An option that says of a whole flight what a mission says of each leg, under `key`.
struct LegOption {
  const char* name;
  bool given;
  const char* key;
};

// Throws InputError if any was given.
void refuse_with_mission(const std::vector<LegOption>& options);

class LimitArguments {
 public:
  void declare(Arguments& arguments);
  // `base`, with what was typed in its place.
  Limits limits(Limits base = {}) const;

 private:
  Limits typed_;  // In the units of the options.
  std::optional<double> battery_percent_;
};

class CameraArguments {
 public:
  void declare(Arguments& arguments);
  const std::string& name() const { return name_; }

  // The connected vehicle, with frames from the right camera mapped to the view that the skill needs.
  std::unique_ptr<CameraVehicle> attach(Connection& connection, const Needs& needs) const;

 private:
  std::string name_;
  std::optional<double> fov_deg_;
  fs::path calibration_;
  std::vector<double> mount_deg_ = {0, 0, 0};
  std::vector<double> position_m_ = {0, 0, 0};
  std::string size_;
  double delay_s_ = 0.05;
};

class LidarArguments {
 public:
  void declare(Arguments& arguments);
  bool given() const { return !device_.empty(); }

  // Throws InputError unless these options suit the skill. It touches no device.
  void check(const Needs& needs) const;

  std::unique_ptr<Vehicle> attach(Vehicle& vehicle) const;

 private:
  std::string device_;
  std::string top_;
  std::optional<double> zero_deg_;
  std::vector<double> position_m_ = {0, 0, 0};
};

}  // namespace whimbrel
