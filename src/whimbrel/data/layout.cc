#include "whimbrel/data/layout.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

constexpr int kFormatVersion = 1;
constexpr uint16_t kSky = 65535;

}  // namespace

std::string to_text(const DatasetDescription& description) {
  const Pinhole& lens = description.lens;
  nlohmann::ordered_json json = {
      {"format", kFormatVersion},
      {"skill", description.skill},
      {"classes", description.classes},
      {"lens",
       {{"width", lens.width}, {"height", lens.height}, {"horizontal_fov_rad", lens.horizontal_fov_rad}}},
      {"seed", description.seed},
      {"settings", description.settings},
      {"credits", description.credits},
      {"extra_columns", description.extra_columns},
      {"jpeg_quality", description.jpeg_quality}};
  if (description.has_boxes) json["has_boxes"] = true;
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

DatasetDescription read_description(const fs::path& file) {
  try {
    const nlohmann::json json = nlohmann::json::parse(read_text(file));
    if (const int format = json.at("format"); format > kFormatVersion) {
      throw InputError("{} has format {}, and this Whimbrel reads {}; upgrade it", file.string(), format,
                       kFormatVersion);
    }
    const nlohmann::json& lens = json.at("lens");
    return {.skill = json.at("skill"),
            .classes = json.at("classes"),
            .lens = {lens.at("width"), lens.at("height"), lens.at("horizontal_fov_rad")},
            .seed = json.at("seed"),
            .settings = json.at("settings"),
            .credits = json.at("credits"),
            .extra_columns = json.at("extra_columns"),
            .jpeg_quality = json.at("jpeg_quality"),
            .has_boxes = json.value("has_boxes", false)};
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{} is damaged or not Whimbrel's ({}); move it away to use the folders as they are",
                     file.string(), error.what());
  }
}

std::optional<DatasetDescription> finished_description(const fs::path& folder) {
  if (!fs::exists(folder / kDescriptionFile)) return std::nullopt;
  DatasetDescription description = read_description(folder / kDescriptionFile);
  if (!fs::exists(folder / kManifestFile))
    throw InputError("{} is unfinished; run the same `collect` again to resume it", folder.string());
  return description;
}

cv::Mat encode_depth(const cv::Mat& depth_m) {
  const cv::Mat_<float> metres = depth_m;
  cv::Mat_<uint16_t> centimetres(metres.size());
  std::transform(metres.begin(), metres.end(), centimetres.begin(), [](float depth) -> uint16_t {
    if (!(depth > 0)) return 0;
    return std::isinf(depth) ? kSky : std::lround(std::clamp(100 * depth, 1.F, kSky - 1.F));
  });
  return centimetres;
}

cv::Mat decode_depth(const cv::Mat& depth_cm) {
  const cv::Mat_<uint16_t> centimetres = depth_cm;
  cv::Mat_<float> metres(centimetres.size());
  std::transform(centimetres.begin(), centimetres.end(), metres.begin(), [](uint16_t code) {
    if (code == 0) return std::numeric_limits<float>::quiet_NaN();
    return code == kSky ? std::numeric_limits<float>::infinity() : 0.01F * code;
  });
  return metres;
}

}  // namespace whimbrel
