#include "whimbrel/world/sdf/overlay.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace whimbrel {
namespace {

constexpr float kEdge = 0.5F;

Mesh clipped(const Mesh& whole, bool overlaid) {
  Mesh part{.material = whole.material};
  part.material.overlay = nullptr;
  if (overlaid) {
    cv::Mat rgb;  // Its alpha only frays the edge.
    cv::cvtColor(whole.material.overlay->image(), rgb, cv::COLOR_RGBA2RGB);
    part.material.albedo = std::make_shared<Texture>(rgb);
  }
  const auto add_between = [&](uint32_t from, uint32_t to, float share) {
    const auto mixed = [&](const auto& values) {
      return (values[from] + share * (values[to] - values[from])).eval();
    };
    part.positions.push_back(mixed(whole.positions));
    if (!whole.normals.empty()) part.normals.push_back(mixed(whole.normals).normalized());
    if (!whole.uvs.empty()) part.uvs.push_back(mixed(whole.uvs));
  };
  const std::vector<float>& shares = whole.overlay_shares;
  for (const auto& corners : whole.triangles) {
    const uint32_t first = part.positions.size();
    for (size_t i = 0; i < 3; ++i) {
      const uint32_t from = corners.at(i);
      const uint32_t to = corners.at((i + 1) % 3);
      if ((shares[from] > kEdge) == overlaid) add_between(from, to, 0);
      if ((shares[from] > kEdge) != (shares[to] > kEdge))
        add_between(from, to, (kEdge - shares[from]) / (shares[to] - shares[from]));
    }
    for (uint32_t i = first + 2; i < part.positions.size(); ++i) part.triangles.push_back({first, i - 1, i});
  }
  return part;
}

}  // namespace

Object without_overlays(Object object) {
  const auto has_overlay = [](const Mesh& mesh) {
    return mesh.material.overlay && !mesh.overlay_shares.empty();
  };
  if (std::ranges::none_of(*object.shape, has_overlay)) return object;
  Shape shape;
  for (const Mesh& mesh : *object.shape) {
    shape.push_back(has_overlay(mesh) ? clipped(mesh, false) : mesh);
    if (has_overlay(mesh)) shape.push_back(clipped(mesh, true));
  }
  object.shape = std::make_shared<Shape>(std::move(shape));
  return object;
}

}  // namespace whimbrel
