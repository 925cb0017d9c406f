#pragma once

// Buildings with stairs, and the truth about them.

#include <map>
#include <optional>

#include "whimbrel/world/generate.h"
#include "whimbrel/world/generate/props.h"

namespace whimbrel {

// One unbroken run of steps, which is one object of `Kind::kStairs`.
struct StairFlight {
  Vec3 foot_W;  // The middle of the first riser's lower edge.
  Vec3 head_W;  // The middle of the last riser's upper edge.
  double width_m = 0;
  int risers = 0;
  int storey = 0;  // It is part of the way from this floor to the next.
  int object = 0;
};

// A level rectangle between two flights.
struct StairLanding {
  Place middle;
  Vec2 size_m;  // Along and across its own x axis.
};

// Both ends lie on a floor, with at least 0.5 m free around them. The start faces the first flight, give or
// take 20 degrees, and has it in sight. On every floor between, so has the place where the stairs arrive.
struct StairTrip {
  Place start;
  Vec3 target_W;
};

struct Building {
  std::vector<double> floors_z_m;    // From the lowest.
  std::vector<StairFlight> flights;  // In the order of climbing.
  std::vector<StairLanding> landings;
  StairTrip up;               // From the lowest floor to the highest.
  StairTrip down;             // And back.
  std::vector<Vec3> route_W;  // A way to walk `up`. A ball of 0.3 m radius passes 1 m above it.
  bool indoors = true;
  std::map<std::string, std::string> tags;  // "shape", "risers", "sides", "place" and "light".
};

struct BuildingWorld {
  World world;
  Building building;
};

struct BuildingOptions {
  std::optional<double> width_m;  // Otherwise from 1 to 3.
  bool for_pictures = false;      // Also flights too wide, short, steep or cluttered to be flown fairly.
};

// "stairs"           one staircase: any of the next four
// "stairs-straight"  indoors; one flight, or two in line
// "stairs-l"         indoors; a quarter turn at a landing, to either hand
// "stairs-u"         indoors; a half turn
// "stairs-outdoor"   any of those shapes, up to a terrace
// "storeys"          three floors: either of the next two
// "storeys-well"     U-shaped stairs, one above the other
// "storeys-apart"    stairs of any shape, in another place on each floor
// "stairs-study"     the study's flight, 2.1 m long and 2.85 m wide; `up` starts 0.8 m before it
// "stairs-none"      one floor that holds only look-alikes; the trips' targets lie 3 m above it
const std::vector<std::string>& building_kinds();

// The lowest floor is at z = 0. The first flight has its foot at the origin and climbs eastwards. The world
// comes with its light.
BuildingWorld generate_building(const std::string& kind, Random random, const Photos& photos = {},
                                const BuildingOptions& options = {});

// The same building with that origin moved to `place`, in a world that has ground and light already. It
// clears away what stood there, so the ids of objects change, and adds its own lamps. An open doorway leads
// in, which `route_W` then passes: `up` starts 4 m outside it.
Building add_building(World& world, const std::string& kind, const Place& place, Random random,
                      const Photos& photos = {});

}  // namespace whimbrel
