#include "whimbrel/lab/object_boxes.h"

#include <limits>
#include <map>
#include <opencv2/imgproc.hpp>

namespace whimbrel {
namespace {

// An object's pixels, counted along each axis.
struct Sighting {
  std::vector<int> per_column;
  std::vector<int> per_row;
  int pixels = 0;
  float nearest_m = std::numeric_limits<float>::infinity();
};

// The first line and one past the last, without the outermost 0.3% of the pixels on either side.
std::pair<float, float> span_of(const std::vector<int>& counts, int pixels) {
  const int stray = pixels * 3 / 1000;
  size_t first = 0;
  size_t last = counts.size() - 1;
  for (int passed = counts[first]; passed <= stray; passed += counts[first]) ++first;
  for (int passed = counts[last]; passed <= stray; passed += counts[last]) --last;
  return {first, last + 1};
}

// The area in the frame of the object's convex outline, were nothing in front of it.
float outline_area(const Object& object, const Pose& X_WC, const Pinhole& lens) {
  constexpr double kNearM = 0.05;
  const Eigen::Affine3d X_CO =
      X_WC.rotation.conjugate() * Eigen::Translation3d(-X_WC.position) * object.X_WO.cast<double>();
  std::vector<cv::Point2f> points;
  const auto add = [&](const Vec3& p_C) {
    const Vec2 pixel = lens.project(p_C);
    points.emplace_back(pixel.x(), pixel.y());
  };
  for (const Mesh& mesh : *object.shape) {
    for (const auto& triangle : mesh.triangles) {
      Vec3 from_C = X_CO * mesh.positions[triangle[2]].cast<double>();
      for (const uint32_t corner : triangle) {
        const Vec3 to_C = X_CO * mesh.positions[corner].cast<double>();
        if (to_C.x() >= kNearM) add(to_C);
        if ((to_C.x() < kNearM) != (from_C.x() < kNearM))
          add(from_C + (to_C - from_C) * (kNearM - from_C.x()) / (to_C.x() - from_C.x()));
        from_C = to_C;
      }
    }
  }
  if (points.size() < 3) return 0;
  std::vector<cv::Point2f> hull;
  cv::convexHull(points, hull);
  const cv::Size2f size(lens.width, lens.height);
  const std::vector<cv::Point2f> frame = {{0, 0}, {size.width, 0}, size, {0, size.height}};
  std::vector<cv::Point2f> shared;
  return cv::intersectConvexConvex(hull, frame, shared);
}

}  // namespace

std::vector<ObjectBox> object_boxes(const World& world, Kind kind, const Pose& X_WC, const Pinhole& lens,
                                    const Rendering& frame) {
  const cv::Mat& ids = frame.objects;
  std::map<int, Sighting> sightings;
  int current = -1;
  Sighting* sighting = nullptr;
  for (int row = 0; row < ids.rows; ++row) {
    for (int column = 0; column < ids.cols; ++column) {
      const int id = ids.at<int>(row, column);
      if (id < 0 || world.objects[id].kind != kind) continue;
      if (sighting == nullptr || id != current) {
        current = id;
        sighting = &sightings[id];
        sighting->per_column.resize(ids.cols);
        sighting->per_row.resize(ids.rows);
      }
      ++sighting->per_column[column];
      ++sighting->per_row[row];
      ++sighting->pixels;
      sighting->nearest_m = std::min(sighting->nearest_m, frame.depth_m.at<float>(row, column));
    }
  }
  const float scale = static_cast<float>(lens.width) / ids.cols;
  std::vector<ObjectBox> boxes;
  for (const auto& [id, seen] : sightings) {
    const auto [left, right] = span_of(seen.per_column, seen.pixels);
    const auto [top, bottom] = span_of(seen.per_row, seen.pixels);
    const float area = seen.pixels * scale * scale;
    boxes.push_back({Box{left, top, right, bottom}.scaled(scale, scale), id,
                     area / std::max(area, outline_area(world.objects[id], X_WC, lens)), seen.nearest_m});
  }
  return boxes;
}

std::vector<Detection> labels_of(const std::vector<ObjectBox>& boxes, const BoxRules& rules) {
  std::vector<Detection> labels;
  for (const ObjectBox& seen : boxes) {
    if (rules.accept(seen)) labels.push_back({seen.box});
  }
  return labels;
}

std::vector<Detection> crowds_of(const std::vector<ObjectBox>& boxes, const BoxRules& rules) {
  std::vector<Detection> crowds;
  for (const ObjectBox& seen : boxes) {
    if (!rules.accept(seen)) crowds.push_back({seen.box});
  }
  return crowds;
}

}  // namespace whimbrel
