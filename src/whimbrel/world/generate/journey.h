#pragma once

// One world for all five skills. From west to east: a pad, a forest, a village, a yard of boxes and a
// building.

#include <map>
#include <string>
#include <vector>

#include "whimbrel/world/generate.h"

namespace whimbrel {

constexpr const char* kJourney = "journey";  // Its name for `--world`.

struct JourneyWorld {
  World world;  // By day.

  // X,Y where a skill should choose its own height, and otherwise X,Y,Z. docs/missions.md lists them.
  std::map<std::string, std::vector<double>> places;
  std::vector<Lamp> building_lamps;         // Any other light needs these too.
  std::map<std::string, std::string> tags;  // The building's.
};

JourneyWorld generate_journey(const Random& random, const Photos& photos = {});

}  // namespace whimbrel
