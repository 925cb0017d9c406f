#include "whimbrel/world/sdf/export_files.h"

#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace whimbrel {
namespace {

// Gazebo lights only what has normals, and textures only what has coordinates, so each corner gets both.
std::string obj_text(const Shape& shape) {
  std::string text;
  const auto out = std::back_inserter(text);
  size_t first_vertex = 1;
  size_t first_normal = 1;
  for (size_t part = 0; part < shape.size(); ++part) {
    const Mesh& mesh = shape[part];
    if (mesh.triangles.empty()) continue;
    fmt::format_to(out, "o {}\n", part_name(part));
    for (size_t i = 0; i < mesh.positions.size(); ++i) {
      const Eigen::Vector3f& p = mesh.positions[i];
      const Eigen::Vector2f uv = mesh.uvs.empty() ? Eigen::Vector2f(0, 0) : mesh.uvs[i];
      fmt::format_to(out, "v {} {} {}\nvt {} {}\n", p.x(), p.y(), p.z(), uv.x(), 1 - uv.y());
    }
    const bool flat = mesh.normals.empty();
    std::vector<Eigen::Vector3f> normals = mesh.normals;
    for (size_t i = 0; flat && i < mesh.triangles.size(); ++i) {
      const auto& [a, b, c] = mesh.triangles[i];
      normals.push_back(
          (mesh.positions[b] - mesh.positions[a]).cross(mesh.positions[c] - mesh.positions[a]).normalized());
    }
    for (const Eigen::Vector3f& n : normals)
      fmt::format_to(out, "vn {:.4f} {:.4f} {:.4f}\n", n.x(), n.y(), n.z());
    for (size_t i = 0; i < mesh.triangles.size(); ++i) {
      text += 'f';
      for (const uint32_t corner : mesh.triangles[i]) {
        fmt::format_to(out, " {0}/{0}/{1}", first_vertex + corner, first_normal + (flat ? i : corner));
      }
      text += '\n';
    }
    first_vertex += mesh.positions.size();
    first_normal += normals.size();
  }
  return text;
}

}  // namespace

std::string part_name(size_t index) { return fmt::format("part_{}", index); }

std::string ExportedFiles::write(const std::string& subfolder, std::string_view bytes,
                                 const std::string& extension) const {
  std::string uri = fmt::format("{}/{:016x}{}", subfolder, std::hash<std::string_view>()(bytes), extension);
  write_file(folder_ / uri, bytes, false);
  return uri;
}

std::string ExportedFiles::mesh_uri(const std::shared_ptr<const Shape>& shape) {
  std::string& uri = meshes_[shape];
  if (uri.empty()) uri = write("meshes", obj_text(*shape), ".obj");
  return uri;
}

ExportedFiles::Paint ExportedFiles::paint(const Material& material) {
  if (!material.albedo) return {material.colour};
  // SDF's colours end at 1, so the rest goes into the image: in steps, so that materials can share one.
  const Colour gain =
      (0.5F * (2 * material.colour.max(1).log2()).ceil()).unaryExpr([](float x) { return std::exp2(x); });
  std::string& uri = textures_[{material.albedo.get(), material.cut_out, {gain[0], gain[1], gain[2]}}];
  if (uri.empty()) {
    const Colour srgb_gain = gain.pow(1 / 2.2F);
    cv::Mat image;
    cv::multiply(material.albedo->image(), cv::Scalar(srgb_gain[0], srgb_gain[1], srgb_gain[2], 1), image);
    cv::cvtColor(image, image, material.cut_out ? cv::COLOR_RGBA2BGRA : cv::COLOR_RGBA2BGR);
    std::vector<uint8_t> png;
    cv::imencode(".png", image, png);
    uri = write("textures", {reinterpret_cast<const char*>(png.data()), png.size()}, ".png");
  }
  return {material.colour / gain, uri};
}

}  // namespace whimbrel
