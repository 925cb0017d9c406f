#pragma once

// The steps that make a forest. All work in its own frame, where the trail starts at the origin along x.

#include "whimbrel/world/generate/designer.h"
#include "whimbrel/world/generate/forest/forest.h"

namespace whimbrel::forest {

constexpr double kReachM = 32;  // From the trails to the rim.

// Rises and falls smoothly and irregularly between 0 and 1.
class Waves {
 public:
  Waves(Random& random, double shortest_m, double longest_m);
  double at(const Vec2& spot) const;

 private:
  std::array<Vec3, 4> waves_;  // Radians per metre along x and y, and a phase.
};

// The trails on level ground, with the places of their logs and low branches.
TrailMap lay_trails(const ForestOptions& options, Random random);

// What one forest looks like.
struct Look {
  Surface floor;  // With the trail as its overlay.
  Surface bark;
  Surface pale_bark;
  Surface pole;
  Surface rock;
  Surface thicket;                // Opaque foliage.
  std::array<Surface, 2> boughs;  // Of broadleaf trees, and bare in winter.
  Surface needles;
  Surface leaves;                // Of bushes and low branches.
  std::array<Surface, 3> cover;  // Ferns, grass and herbs.

  double trees_per_m2 = 0;
  double bushes_per_m2 = 0;
  double cover_per_m2 = 0;
  double conifer_share = 0;
  double pale_share = 0;
};

Look design_look(Designer& designer, bool plain, const Photos& photos);

// Hills on a square grid.
class Ground {
 public:
  Ground(const TrailMap& map, const ForestOptions& options, Random random);

  Point at(const Vec2& spot) const;
  const Eigen::AlignedBox2d& bounds() const { return bounds_; }

  // To the nearest trail, within a metre or two.
  double rough_distance_m(const Vec2& spot) const;

  Object build(const TrailMap& map, const Surface& surface, bool crisp, Random random) const;

 private:
  size_t index(int column, int row) const;
  Vec2 corner(int column, int row) const;

  Eigen::AlignedBox2d bounds_;
  Eigen::Array2i cells_;
  std::vector<double> heights_m_;
  std::vector<double> distances_m_;
};

// Trees, undergrowth, rocks, poles, logs and low branches: one object for each sort.
std::vector<Object> plant_woods(Designer& designer, const Look& look, const TrailMap& map,
                                const Ground& ground, const ForestOptions& options);

}  // namespace whimbrel::forest
