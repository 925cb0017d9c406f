// SDF's primitives and heightmaps as meshes.

#include <algorithm>
#include <opencv2/imgcodecs.hpp>
#include <sdf/Box.hh>
#include <sdf/Capsule.hh>
#include <sdf/Cone.hh>
#include <sdf/Cylinder.hh>
#include <sdf/Ellipsoid.hh>
#include <sdf/Heightmap.hh>
#include <sdf/Plane.hh>
#include <sdf/Polyline.hh>
#include <sdf/Sphere.hh>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/world/sdf/assets.h"

namespace whimbrel {
namespace {

constexpr int kSides = 32;
constexpr size_t kMostHeights = size_t{4097} * 4097;

// Gazebo wraps a texture once round a curved shape.
void fit_texture(Mesh& mesh) {
  Eigen::AlignedBox2f box;
  for (const Eigen::Vector2f& uv : mesh.uvs) box.extend(uv);
  for (Eigen::Vector2f& uv : mesh.uvs) uv = (uv - box.min()).cwiseQuotient(box.sizes().cwiseMax(1e-6F));
}

void add_round(Mesh& mesh, float length, float bottom_radius, float top_radius) {
  add_cylinder(mesh, {0, 0, -length / 2}, {0, 0, length / 2}, bottom_radius, top_radius, kSides);
}

// The lids are trapezoids between the corners' y values, filled by the even-odd rule, so inner loops are
// holes.
void add_extrusion(Mesh& mesh, const std::vector<sdf::Polyline>& loops) {
  const Point up(0, 0, static_cast<float>(loops.front().Height()));
  std::vector<std::pair<Point, Point>> edges;
  std::set<float> levels;
  for (const sdf::Polyline& loop : loops) {
    const auto corner = [&](size_t i) { return to_point({loop.Points()[i].X(), loop.Points()[i].Y(), 0}); };
    for (size_t i = 0; i < loop.PointCount(); ++i) {
      const auto& [from, to] = edges.emplace_back(corner(i), corner((i + 1) % loop.PointCount()));
      if (from != to) add_card(mesh, from, to - from, up);
      levels.insert(from.y());
    }
  }
  for (auto level = levels.begin(); level != levels.end() && std::next(level) != levels.end(); ++level) {
    const float south = *level;
    const float north = *std::next(level);
    std::vector<std::pair<Point, Point>> crossings;
    for (const auto& [from, to] : edges) {
      if ((from.y() <= south) == (to.y() <= south)) continue;
      const Point slope = (to - from) / (to.y() - from.y());
      crossings.emplace_back(from + slope * (south - from.y()), from + slope * (north - from.y()));
    }
    std::ranges::sort(crossings, {}, [](const auto& ends) { return ends.first.x() + ends.second.x(); });
    for (size_t i = 0; i + 1 < crossings.size(); i += 2) {
      const auto& [a, d] = crossings[i];
      const auto& [b, c] = crossings[i + 1];
      for (const Point& lift : {Point(0, 0, 0), up})
        add_polygon(mesh, {a + lift, b + lift, c + lift, d + lift});
    }
  }
  mesh.normals.clear();
}

cv::Mat read_heights(const fs::path& file, const std::string& place) {
  try {
    return decode_image(file, cv::IMREAD_GRAYSCALE | cv::IMREAD_ANYDEPTH);
  } catch (const InputError& error) {
    throw InputError("{}: the heightmap {}", place, error.what());
  }
}

}  // namespace

Shape Assets::primitive(const sdf::Geometry& geometry) const {
  Mesh mesh{.material = {.colour = Colour::Constant(0.7F)}};
  if (const sdf::Box* box = geometry.BoxShape()) {
    add_box(mesh, Point::Zero(), Point::Ones());  // So that each face shows the whole texture.
    for (Point& position : mesh.positions)
      position = (position.array() - 0.5F) * to_point(box->Size()).array();
    return {mesh};
  }
  if (const sdf::Plane* plane = geometry.PlaneShape()) {
    const auto turn = Eigen::Quaternionf::FromTwoVectors(Point::UnitZ(), to_point(plane->Normal()));
    const Point across = turn * to_point({plane->Size().X(), 0, 0});
    const Point up = turn * to_point({0, plane->Size().Y(), 0});
    add_card(mesh, -(across + up) / 2, across, up);
  } else if (const sdf::Cylinder* cylinder = geometry.CylinderShape()) {
    add_round(mesh, cylinder->Length(), cylinder->Radius(), cylinder->Radius());
  } else if (const sdf::Cone* cone = geometry.ConeShape()) {
    add_round(mesh, cone->Length(), cone->Radius(), 0);
  } else if (const sdf::Capsule* capsule = geometry.CapsuleShape()) {
    add_round(mesh, capsule->Length(), capsule->Radius(), capsule->Radius());
    for (const double end : {-0.5, 0.5}) {
      add_ellipsoid(mesh, to_point({0, 0, end * capsule->Length()}), Point::Constant(capsule->Radius()),
                    kSides);
    }
  } else if (const sdf::Sphere* sphere = geometry.SphereShape()) {
    add_ellipsoid(mesh, Point::Zero(), Point::Constant(sphere->Radius()), kSides);
  } else if (const sdf::Ellipsoid* ellipsoid = geometry.EllipsoidShape()) {
    add_ellipsoid(mesh, Point::Zero(), to_point(ellipsoid->Radii()), kSides);
  } else if (!geometry.PolylineShape().empty()) {
    add_extrusion(mesh, geometry.PolylineShape());
  } else {
    const sdf::ElementPtr unknown = geometry.Element()->GetFirstElement();
    if (!unknown || unknown->GetName() == "empty") return {};
    throw InputError("{}: the geometry <{}> is not supported; use a primitive, a mesh or a heightmap",
                     place(geometry.Element()), unknown->GetName());
  }
  fit_texture(mesh);
  return {mesh};
}

Shape Assets::heightmap(const sdf::Heightmap& heightmap) {
  const sdf::ElementPtr element = heightmap.Element();
  const fs::path file = find("heightmap", heightmap.Uri(), element);
  const cv::Mat image = read_heights(file, place(element));
  if (image.rows < 2 || image.cols < 2 || image.total() > kMostHeights) {
    throw InputError("{}: the heightmap {} must be a PNG or TIFF image from 2 to 4097 pixels square",
                     place(element), file.string());
  }
  const bool elevations = image.depth() != CV_8U && image.depth() != CV_16U;
  if (elevations && !is_written(element, "size")) {
    throw InputError("{}: give this heightmap a <size>, since {}'s own extent is not read", place(element),
                     file.string());
  }
  cv::Mat_<float> heights;
  cv::normalize(image, heights, 1, 0, elevations ? cv::NORM_MINMAX : cv::NORM_INF, CV_32F);

  const Point size = to_point(heightmap.Size());
  const auto at = [&](int row, int column) {
    row = std::clamp(row, 0, image.rows - 1);
    column = std::clamp(column, 0, image.cols - 1);
    const Point unit(column / (image.cols - 1.0F) - 0.5F, 0.5F - row / (image.rows - 1.0F),
                     heights(row, column));
    return Point(unit.cwiseProduct(size) + to_point(heightmap.Position()));
  };
  // Each cell goes to the mesh of the texture that is strongest at its height.
  Shape layers(std::max<size_t>(1, heightmap.TextureCount()));
  std::vector<std::vector<int>> vertex_ids(layers.size(), std::vector<int>(image.total(), -1));
  const auto vertex = [&](size_t layer, int row, int column) {
    int& id = vertex_ids[layer][row * image.cols + column];
    if (Mesh& mesh = layers[layer]; id < 0) {
      id = static_cast<int>(mesh.positions.size());
      const Point& p = mesh.positions.emplace_back(at(row, column));
      mesh.normals.push_back((at(row, column + 1) - at(row, column - 1))
                                 .cross(at(row - 1, column) - at(row + 1, column))
                                 .normalized());
      const double tile_m =
          layer < heightmap.TextureCount() ? heightmap.TextureByIndex(layer)->Size() : size.x();
      const Point from_corner = p - at(0, 0);
      mesh.uvs.emplace_back(from_corner.x() / tile_m, -from_corner.y() / tile_m);
    }
    return static_cast<uint32_t>(id);
  };
  for (int row = 0; row + 1 < image.rows; ++row) {
    for (int column = 0; column + 1 < image.cols; ++column) {
      size_t layer = 0;
      for (size_t i = 0; i < heightmap.BlendCount() && i + 1 < layers.size(); ++i) {
        const sdf::HeightmapBlend& blend = *heightmap.BlendByIndex(i);
        if (at(row, column).z() > blend.MinHeight() + blend.FadeDistance() / 2) layer = i + 1;
      }
      const uint32_t north_west = vertex(layer, row, column);
      const uint32_t south_east = vertex(layer, row + 1, column + 1);
      layers[layer].triangles.push_back({north_west, vertex(layer, row + 1, column), south_east});
      layers[layer].triangles.push_back({north_west, south_east, vertex(layer, row, column + 1)});
    }
  }
  for (size_t i = 0; i < heightmap.TextureCount(); ++i) {
    const std::string uri = heightmap.TextureByIndex(i)->Diffuse();
    textures_.paint(layers[i].material, uri, places(uri, element), false);
    if (layers[i].material.albedo) layers[i].material.colour = Colour::Ones();
  }
  std::erase_if(layers, [](const Mesh& mesh) { return mesh.triangles.empty(); });
  return layers;
}

}  // namespace whimbrel
