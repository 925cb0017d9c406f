#pragma once

// Adds simple solids to a mesh. Each gives its vertices normals, and texture coordinates in metres that keep
// a picture upright on a wall. Divide those by a texture's size to tile it.

#include <initializer_list>

#include "whimbrel/world/world.h"

namespace whimbrel {

using Point = Eigen::Vector3f;

// Flat and convex, anticlockwise as seen from outside.
void add_polygon(Mesh& mesh, std::initializer_list<Point> corners);

// A parallelogram that shows the part of its texture between `uv_min` (top left) and `uv_max`.
void add_card(Mesh& mesh, const Point& bottom_left, const Point& across, const Point& up,
              const Eigen::Vector2f& uv_min = {0, 0}, const Eigen::Vector2f& uv_max = {1, 1});

void add_box(Mesh& mesh, const Point& low, const Point& high);

// Unequal radii make a cone. Its vertices lie on the true surface.
void add_cylinder(Mesh& mesh, const Point& from, const Point& to, float from_radius, float to_radius,
                  int sides = 24, bool capped = true);

void add_ellipsoid(Mesh& mesh, const Point& centre, const Point& radii, int sides = 24);

// Moves and stretches the vertices from `first_vertex` on.
void transform(Mesh& mesh, const Eigen::Affine3f& X_new_old, size_t first_vertex = 0);

}  // namespace whimbrel
