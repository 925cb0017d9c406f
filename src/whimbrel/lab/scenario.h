#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/sim/sim_vehicle.h"
#include "whimbrel/skills/skill.h"
#include "whimbrel/world/generate.h"

namespace whimbrel {

// What is empty is drawn by the lab, from the seed and the flight's number.
struct ScenarioRequest {
  uint64_t seed = 0;
  int flight = 0;
  std::string world;  // A kind of generated world, or an SDF file.
  std::string light;
  std::vector<double> start;   // X,Y,Z
  std::vector<double> target;  // X,Y or X,Y,Z
  std::optional<double> speed_m_s;
  std::optional<double> wind_m_s;  // The peak gust.
  std::string airframe;            // A name in vehicles/, or a file.
  std::vector<std::string> textures;
  bool blank_camera = false;
  bool depth_camera = false;
};

// One flight, ready to fly: SimVehicle(scene, start, sim, random) with a skill that is given `goal`.
struct Scenario {
  std::shared_ptr<const Scene> scene;
  Pose start;
  Goal goal;
  SimOptions sim;
  Random random{0, "scenario"};
  double timeout_s = 120;
  double arrival_radius_m = 1.5;            // A skill that claims to have arrived must truly be this near.
  double hold_s = 0;                        // And it must have stayed there this long.
  std::optional<double> floor_z_m;          // If set, it must instead land at this height, and that near.
  std::any truth;                           // What else its lab knows of the world, such as the trail's line.
  std::function<void(const Body&)> watch;   // Sees the truth at each tick.
  std::map<std::string, std::string> tags;  // Results are broken down by these, such as "light".
};

}  // namespace whimbrel
