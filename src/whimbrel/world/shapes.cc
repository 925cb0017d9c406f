#include "whimbrel/world/shapes.h"

#include <cmath>

namespace whimbrel {
namespace {

constexpr auto kTurn = static_cast<float>(2 * kPi);

void add_vertex(Mesh& mesh, const Point& position, const Point& normal, const Eigen::Vector2f& uv) {
  mesh.positions.push_back(position);
  mesh.normals.push_back(normal);
  mesh.uvs.push_back(uv);
}

void join_fan(Mesh& mesh, uint32_t first) {
  for (uint32_t i = first + 2; i < mesh.positions.size(); ++i) mesh.triangles.push_back({first, i - 1, i});
}

void add_disc(Mesh& mesh, const Point& centre, const Point& x, const Point& y, float radius, int sides) {
  const uint32_t first = mesh.positions.size();
  for (int i = 0; i < sides; ++i) {
    const Eigen::Vector2f rim(radius * std::cos(kTurn * i / sides), radius * std::sin(kTurn * i / sides));
    add_vertex(mesh, centre + rim.x() * x + rim.y() * y, x.cross(y), rim);
  }
  join_fan(mesh, first);
}

}  // namespace

void add_polygon(Mesh& mesh, std::initializer_list<Point> corners) {
  const Point* p = corners.begin();
  const Point normal = (p[1] - p[0]).cross(p[2] - p[0]).normalized();
  const bool level = std::abs(normal.z()) > 0.9999F;
  const Point right = level ? Point::UnitX() : Point::UnitZ().cross(normal).normalized();
  const Point down = right.cross(normal);
  const uint32_t first = mesh.positions.size();
  for (const Point& corner : corners) add_vertex(mesh, corner, normal, {corner.dot(right), corner.dot(down)});
  join_fan(mesh, first);
}

void add_card(Mesh& mesh, const Point& bottom_left, const Point& across, const Point& up,
              const Eigen::Vector2f& uv_min, const Eigen::Vector2f& uv_max) {
  const Point normal = across.cross(up).normalized();
  const uint32_t first = mesh.positions.size();
  add_vertex(mesh, bottom_left, normal, {uv_min.x(), uv_max.y()});
  add_vertex(mesh, bottom_left + across, normal, uv_max);
  add_vertex(mesh, bottom_left + across + up, normal, {uv_max.x(), uv_min.y()});
  add_vertex(mesh, bottom_left + up, normal, uv_min);
  join_fan(mesh, first);
}

void add_box(Mesh& mesh, const Point& low, const Point& high) {
  const auto at = [&](int corner) {
    return Point((corner & 1 ? high : low).x(), (corner & 2 ? high : low).y(), (corner & 4 ? high : low).z());
  };
  constexpr std::array<std::array<int, 4>, 6> kFaces = {
      {{0, 1, 5, 4}, {1, 3, 7, 5}, {3, 2, 6, 7}, {2, 0, 4, 6}, {4, 5, 7, 6}, {2, 3, 1, 0}}};
  for (const auto& face : kFaces) add_polygon(mesh, {at(face[0]), at(face[1]), at(face[2]), at(face[3])});
}

void add_cylinder(Mesh& mesh, const Point& from, const Point& to, float from_radius, float to_radius,
                  int sides, bool capped) {
  const float length = (to - from).norm();
  const Point axis = (to - from) / length;
  const Point x = axis.unitOrthogonal();
  const Point y = axis.cross(x);
  const uint32_t first = mesh.positions.size();
  for (int i = 0; i <= sides; ++i) {
    const float angle = kTurn * (i % sides) / sides;
    const Point out = std::cos(angle) * x + std::sin(angle) * y;
    const Point normal = (length * out + (from_radius - to_radius) * axis).normalized();
    const float u = kTurn * std::max(from_radius, to_radius) * i / sides;
    add_vertex(mesh, from + from_radius * out, normal, {u, 0});
    add_vertex(mesh, to + to_radius * out, normal, {u, -length});
    if (i == sides) break;
    const uint32_t a = first + 2 * i;
    if (from_radius > 0) mesh.triangles.push_back({a, a + 2, a + 1});
    if (to_radius > 0) mesh.triangles.push_back({a + 1, a + 2, a + 3});
  }
  if (capped && from_radius > 0) add_disc(mesh, from, x, -y, from_radius, sides);
  if (capped && to_radius > 0) add_disc(mesh, to, x, y, to_radius, sides);
}

void add_ellipsoid(Mesh& mesh, const Point& centre, const Point& radii, int sides) {
  const int rings = sides / 2;
  for (int ring = 0; ring <= rings; ++ring) {
    const float polar = kTurn / 2 * ring / rings;
    const float girth = ring % rings == 0 ? 0 : std::sin(polar);
    for (int i = 0; i <= sides; ++i) {
      const float angle = kTurn * (i % sides) / sides;
      const Point out(girth * std::cos(angle), girth * std::sin(angle), std::cos(polar));
      const uint32_t a = mesh.positions.size();
      add_vertex(mesh, centre + out.cwiseProduct(radii), out.cwiseQuotient(radii).normalized(),
                 {kTurn * radii.x() * i / sides, polar * radii.z()});
      if (i == sides || ring == rings) continue;
      const uint32_t below = a + sides + 1;
      if (ring > 0) mesh.triangles.push_back({a, below, a + 1});
      if (ring < rings - 1) mesh.triangles.push_back({a + 1, below, below + 1});
    }
  }
}

void transform(Mesh& mesh, const Eigen::Affine3f& X_new_old, size_t first_vertex) {
  const Eigen::Matrix3f for_normals = X_new_old.linear().inverse().transpose();
  for (size_t i = first_vertex; i < mesh.positions.size(); ++i) {
    mesh.positions[i] = X_new_old * mesh.positions[i];
    if (!mesh.normals.empty()) mesh.normals[i] = (for_normals * mesh.normals[i]).normalized();
  }
}

}  // namespace whimbrel
