#pragma once

#include <string>
#include <vector>

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/sim/camera.h"

namespace whimbrel {

// The arguments that choose a world and a camera in it.
struct ViewOptions {
  std::string world = "town";
  std::string light;
  std::vector<std::string> textures;
  std::vector<double> pose;
  std::string size = "640x480";
  double fov_deg = 90;
  uint64_t seed = 0;

  void declare_world(Arguments& arguments);
  void declare(Arguments& arguments);
  Pose X_WC() const;
  Pinhole lens() const;
  World open() const;
};

}  // namespace whimbrel
