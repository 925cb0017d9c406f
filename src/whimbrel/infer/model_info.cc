#include "whimbrel/infer/model_info.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/frames.h"
#include "whimbrel/core/text.h"
#include "whimbrel/infer/model_file.h"

namespace whimbrel {
namespace {

using Json = nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr const char* kResizeRule = "stretch_area";
constexpr std::array<std::string_view, 3> kKinds = {"classifier", "policy", "detector"};

// Protocol buffers' strings must be UTF-8, and a folder's name need not be.
std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }
std::string as_utf8(const std::string& text) { return Json::parse(dump(text)); }

bool makes_sense(const ModelInfo& info) {
  const double fov_rad = info.horizontal_fov_rad.value_or(1);
  return (info.kind == ModelInfo::Kind::kPolicy || !info.classes.empty()) && fov_rad > 0 && fov_rad < kPi &&
         std::ranges::none_of(info.anchors_px, &cv::Size2f::empty);
}

}  // namespace

std::optional<int> ModelInfo::find_class(const std::string& name) const {
  const auto found = std::ranges::find(classes, lower_case(as_utf8(name)), lower_case);
  return found == classes.end() ? std::nullopt : std::optional<int>(found - classes.begin());
}

Metadata to_metadata(const ModelInfo& info) {
  const bool is_policy = info.kind == ModelInfo::Kind::kPolicy;
  Metadata metadata = {{kFormatKey, dump(kFormatVersion)},
                       {"kind", std::string(kKinds.at(static_cast<size_t>(info.kind)))},
                       {"skill", info.skill},
                       {"classes", dump(info.classes)},
                       {"input_size", dump({info.input_size.width, info.input_size.height})},
                       {"recipe", as_utf8(info.recipe)},
                       {"credits", as_utf8(info.credits)}};
  if (!is_policy) metadata["resize"] = kResizeRule;
  if (info.horizontal_fov_rad)
    metadata["horizontal_fov_deg"] = fmt::format("{:.12g}", *info.horizontal_fov_rad * 180 / kPi);
  if (info.kind == ModelInfo::Kind::kDetector) {
    Json anchors = Json::array();
    for (const cv::Size2f& anchor : info.anchors_px) anchors.push_back({anchor.width, anchor.height});
    metadata["anchors_px"] = dump(anchors);
  }
  return metadata;
}

ModelInfo parse_metadata(const Metadata& metadata, const std::string& file) {
  if (!metadata.contains(kFormatKey)) {
    throw InputError("{} is an ONNX file without Whimbrel's metadata; use one that `whimbrel train` wrote",
                     file);
  }
  const auto text = [&](const std::string& key) {
    if (!metadata.contains(key)) throw InputError("{}: its metadata lacks '{}'; train it again", file, key);
    return metadata.at(key);
  };
  try {
    if (const double format = Json::parse(text(kFormatKey)); format > kFormatVersion)
      throw InputError("{} is of format {}, from a newer Whimbrel; upgrade this one", file, format);
    const auto* const kind = std::ranges::find(kKinds, text("kind"));
    if (kind == kKinds.end() || (*kind != "policy" && text("resize") != kResizeRule))
      throw InputError("{} is a kind of {:?} from a newer Whimbrel; upgrade this one", file, text("kind"));
    const std::array<double, 2> size = Json::parse(text("input_size"));
    if (std::ranges::min(size) < 1 || std::ranges::max(size) > kLargestInputSidePx) {
      throw InputError("{} has an input_size of {}x{}, and the limit is {} each way; train a smaller one",
                       file, size[0], size[1], kLargestInputSidePx);
    }
    ModelInfo info{.kind = static_cast<ModelInfo::Kind>(kind - kKinds.begin()),
                   .skill = text("skill"),
                   .classes = Json::parse(text("classes")),
                   .input_size = {static_cast<int>(size[0]), static_cast<int>(size[1])},
                   .recipe = text("recipe"),
                   .credits = text("credits")};
    if (metadata.contains("horizontal_fov_deg")) {
      info.horizontal_fov_rad = Json::parse(text("horizontal_fov_deg")).get<double>() * kPi / 180;
    }
    if (info.kind == ModelInfo::Kind::kDetector) {
      for (const Json& anchor : Json::parse(text("anchors_px")))
        info.anchors_px.emplace_back(anchor.at(0).get<float>(), anchor.at(1).get<float>());
    }
    if (!makes_sense(info))
      throw InputError("{}: its classes, anchors or field of view are missing or impossible; train it again",
                       file);
    return info;
  } catch (const Json::exception& error) {
    throw InputError("{}: its metadata is damaged ({}); copy or train it again", file, error.what());
  }
}

}  // namespace whimbrel
