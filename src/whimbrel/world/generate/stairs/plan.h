#pragma once

// Where everything in a building goes, before anything is given a look.

#include "whimbrel/world/generate/stairs/building.h"
#include "whimbrel/world/generate/stairs/staircase.h"

namespace whimbrel::stairway {

// In a wall that runs across its frame's x axis, and is as thick as `kWallM` from there.
struct Doorway {
  Frame sill;
  float width_m = 1;
  float height_m = 2.05F;
};

struct Floor {
  float z_m = 0;
  float ceiling_m = 0;  // Its z.
  std::vector<Rect> opening;
  std::vector<Rect> built;  // Stairs, openings and partitions.
  std::vector<Rect> ways;   // Kept free of furniture.
  std::optional<Doorway> partition;
};

struct Plan {
  std::vector<Staircase> staircases;
  std::vector<Floor> floors;
  bool indoors = true;
  bool stacked = false;         // Each staircase stands over the last.
  Rect shell;                   // The inside of the outer walls; outdoors, the ground that is taken.
  std::optional<Rect> terrace;  // The upper floor is only this platform.
  float covered_m = 0;          // The highest floor reaches this far over the last staircase's foot.
  std::optional<Doorway> entrance;
  StairTrip up;
  StairTrip down;
  std::vector<Point> route;
};

// `kind` is one of `building_kinds()`.
Plan draw_plan(const std::string& kind, Designer& designer, const BuildingOptions& options, bool entrance);

bool overlaps(const Rect& rect, const std::vector<Rect>& others);

}  // namespace whimbrel::stairway
