#include "whimbrel/lab/truth_log.h"

#include <fmt/ranges.h>

#include <map>
#include <opencv2/core.hpp>

#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

constexpr int kFormat = 1;

std::array<int, 3> mean_colour(const Material& material) {
  cv::Scalar texel = cv::Scalar::all(255);
  if (material.albedo) {
    const cv::Mat rgba = material.albedo->image();
    cv::Mat opaque;
    cv::extractChannel(rgba, opaque, 3);
    texel = material.cut_out ? cv::mean(rgba, opaque) : cv::mean(rgba);
  }
  const auto level = [&](int channel) {
    return std::min(255, static_cast<int>(texel[channel] * std::pow(material.colour[channel], 1 / 2.2)));
  };
  return {level(0), level(1), level(2)};
}

// Ceilings are left out, so that rooms can be seen into.
void write_world(const World& world, std::ofstream& file) {
  std::map<const Shape*, std::vector<size_t>> copies;
  for (size_t i = 0; i < world.objects.size(); ++i) {
    const Object& object = world.objects[i];
    if (object.visible && object.kind != Kind::kCeiling) copies[object.shape.get()].push_back(i);
  }
  for (size_t i = 0; i < world.objects.size(); ++i) {
    const Shape& shape = *world.objects[i].shape;
    if (!copies.contains(&shape) || copies[&shape].front() != i) continue;
    std::vector<float> poses;
    for (const size_t copy : copies[&shape]) {
      for (const float element : world.objects[copy].X_WO.affine().reshaped<Eigen::RowMajor>())
        poses.push_back(element);
    }
    for (size_t part = 0; part < shape.size(); ++part) {
      const Mesh& mesh = shape[part];
      if (mesh.triangles.empty()) continue;
      file << fmt::format(
          R"({{"kind":"mesh","object":{},"part":{},"colour":{},"poses":[{:.6g}],"positions":[{:.3f}],"triangles":{}}})"
          "\n",
          i, part, mean_colour(mesh.material), fmt::join(poses, ","),
          fmt::join(std::span(mesh.positions.front().data(), 3 * mesh.positions.size()), ","),
          mesh.triangles);
    }
  }
}

}  // namespace

void TruthLog::add(const Body& body) {
  if (!file_.is_open()) {
    file_.open(path_);
    file_ << fmt::format(R"({{"kind":"format","format":{}}})"
                         "\n",
                         kFormat);
    write_world(body.scene().world(), file_);
  }
  file_ << fmt::format(R"({{"kind":"truth","t":{:.3f},"position":[{:.3f}],"wind":[{:.2f}]}})"
                       "\n",
                       body.time_s(), fmt::join(body.state().X_WB.position, ","),
                       fmt::join(body.wind_W(), ","));
  if (!file_.flush()) throw JobError("cannot write {}", path_.string());
}

}  // namespace whimbrel
