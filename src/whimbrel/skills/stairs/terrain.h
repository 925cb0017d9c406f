#pragma once

#include "whimbrel/skills/stairs/map.h"
#include "whimbrel/skills/stairs/options.h"

namespace whimbrel::stairs {

// The map's ground between two heights, as a graph to fly over. Nodes are numbered as the map's patches.
class Terrain {
 public:
  struct Node {
    std::array<int, 4> beside{Map::kNone, Map::kNone, Map::kNone, Map::kNone};  // East, north, west, south.
    int nearest_edge = Map::kNone;  // The nearest node with a side on which no ground is known.
    float edge_m = 1;               // How far that is, up to this.
  };

  // Where to fly over a node.
  struct Airspace {
    double z_m;
    double clearance_m;  // From every return.
    double room_m;       // From the ground's edge too, where there may be glass.
  };

  Terrain(const Map& map, double low_z_m, double high_z_m, const Options& options);

  const Node& node(int index) const { return nodes_[index]; }
  Airspace airspace(int index) const;

  // Whether the ground may go on beyond this edge.
  bool is_frontier(int edge) const;

  bool can_land_on(int index) const;

 private:
  void measure_edges(std::vector<int> queue);
  bool is_guarded(int edge) const;  // By a wall or a rail.

  const Map& map_;
  const Options& options_;
  std::vector<Node> nodes_;
};

}  // namespace whimbrel::stairs
