#pragma once

// Boxes in numbers.

#include "whimbrel/world/generate/rooms/course.h"
#include "whimbrel/world/generate/rooms/interior.h"
#include "whimbrel/world/generate/site.h"

namespace whimbrel {

Eigen::Affine3f standing_at(const Point& base, float yaw_rad);

// The size of a box that lies about by itself, from a book's to an armchair's.
Point draw_carton_size(Designer& designer);

// Fills `size`, standing at `X_WS`, with columns of boxes side by side along x. If it is `ragged`, only one
// column is sure to reach the top.
void add_stack(Site& site, const Eigen::Affine3f& X_WS, const Point& size, bool ragged);

// One box or mailer, perhaps with others on it, if it finds room at this spot.
void add_loose_boxes(Site& site, const Spot& spot, float most_height_m, bool on_road = false);

// Along x from the origin, under a ceiling that may be infinite.
Course lay_out_course(Site& site, float length_m, float ceiling_m);

// Moves what was laid out around the origin to the place.
void move_to(const Place& place, std::vector<Object>& objects, Course& course);

}  // namespace whimbrel
