#pragma once

#include "whimbrel/cli/fly/options.h"
#include "whimbrel/cli/fly/simulator.h"

namespace whimbrel {

// The command line of `fly`.
struct FlyOptions {
  void declare(Arguments& arguments);

  // Throws InputError if they contradict each other.
  void check(bool is_mission) const;

  bool built_in() const;
  std::vector<Vec2> read_route() const;  // Empty without --route.

  Route route;
  fs::path route_file;
  std::string model_name;
  std::vector<std::string> settings;
  std::string url = "sim";
  std::optional<double> radius_m;
  fs::path out;
  fs::path poster;
  bool video = false;
  bool view = false;
  bool overwrite = false;
  bool arm = false;
  bool shadow = false;
  bool stay = false;
  CameraArguments camera;
  LidarArguments lidar;
  LimitArguments limits;
};

}  // namespace whimbrel
