#pragma once

// Labelled frames of worlds with boxes, for training and for scoring.

#include <string>
#include <vector>

#include "whimbrel/lab/object_boxes.h"
#include "whimbrel/world/generate/rooms/course.h"

namespace whimbrel::avoid {

struct ViewRules {
  Pinhole lens{320, 240};
  double crowded_share = 0.5;  // Of worlds; the rest are courses.
  std::string world;           // A kind of room or an SDF file. If empty, the kinds take turns.
  std::string light;           // If empty, it is drawn for each frame.
  Photos photos;

  // A label's box is a 32nd of the frame's width or more each way, and a third of it or more is seen.
  BoxRules labels() const { return {static_cast<float>(lens.width) / 32, 1.F / 3}; }
};

struct Viewpoint {
  cv::Mat rgb;
  std::vector<ObjectBox> boxes;  // All that show, however little.
  Pose X_WC;
  std::string light;
};

// One world, ready to be photographed.
class Stage {
 public:
  // Throws InputError if the world is none of `room_kinds` and no SDF file with a box.
  Stage(const ViewRules& rules, int index, const Random& stream);

  const std::string& kind() const { return scene_.world().name; }

  // On a course, as a vehicle might see it. Elsewhere, mostly as a person would photograph a box: from
  // nearby, often from above, and through any lens.
  Viewpoint any_view(const Random& stream) const;

  // The study's: from a crossing of a one-metre grid on the floor, at one of three heights, facing a box.
  Viewpoint grid_view(const Random& stream) const;

 private:
  Stage(const ViewRules& rules, Room room);

  bool is_free(const Vec3& point_W) const;
  Vec3 any_point(Random& random) const;
  Viewpoint take(const Pose& X_WC, double fov_rad, Random random) const;

  const ViewRules& rules_;
  Course course_;
  Eigen::AlignedBox2d floor_W_;
  Scene scene_;
  std::vector<Eigen::AlignedBox3d> boxes_W_;
};

}  // namespace whimbrel::avoid
