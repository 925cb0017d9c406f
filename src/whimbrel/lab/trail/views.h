#pragma once

// Labelled pictures of a forest, for training and for scoring.

#include "whimbrel/core/config.h"
#include "whimbrel/data/writer.h"
#include "whimbrel/lab/trail/labels.h"
#include "whimbrel/sim/camera.h"
#include "whimbrel/world/generate/forest/forest.h"

namespace whimbrel::trail {

// How a recipe's pictures are taken.
struct Shooting {
  explicit Shooting(const Config& recipe);

  cv::Size size;  // As stored, which may squeeze the camera's frame.
  Pinhole lens;
  bool levelled = false;
  cv::Size depth_grid;
  double supersampled_share = 0;
};

// The manifest's own columns: the kind of view, then the values.
std::vector<std::string> view_columns();

class Photographer {
 public:
  Photographer(Forest forest, std::string light, const Photos& photos);

  // The literature's rig, carried along the trail: three cameras 30 degrees apart. This is the one that
  // sees the trail run off to `direction`.
  Sample rig_view(const Shooting& shooting, Class direction, Random random) const;

  // From anywhere that a flight may get to: askew, aside, at forks, before branches, or lost.
  Sample free_view(const Shooting& shooting, Random random) const;

 private:
  struct Stand {
    Vec3 eye_W;
    double yaw_rad = 0;
    double height_m = 0;
  };

  std::optional<Stand> stand_at(const Trail& trail, int station, double offset_m, double yaw_rad,
                                double height_m) const;
  Sample shoot(const Shooting& shooting, const Stand& stand, const char* view, Random random) const;

  TrailMap map_;
  Scene scene_;
  Labeller labeller_;
  std::string light_;  // Empty draws one for each picture.
  const Photos& photos_;
};

// A short stretch with more forks and crossings than usual, which is all that pictures need.
inline const ForestOptions kStretch{.length_m = 110, .misleading_forks = true, .spacing_m = 22};

// Day is the likeliest. Night is left out, since there are no lamps.
std::string draw_light_kind(Random& random);

}  // namespace whimbrel::trail
