// A backbone's weights, from a safetensors file: the length of a JSON header in eight bytes, that header, and
// then the arrays.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "whimbrel/learn/backbone.h"
#include "whimbrel/learn/hub.h"
#include "whimbrel/learn/onnx_file.h"

namespace whimbrel {
namespace {

using Json = nlohmann::json;

constexpr const char* kWeightsFile = "model.safetensors";
constexpr const char* kConfigFile = "config.json";

struct Safetensors {
  // Nothing if the bytes are no such file, or are cut short.
  static std::optional<Safetensors> parse(std::string_view bytes) {
    uint64_t length = 0;
    if (bytes.size() < sizeof length) return std::nullopt;
    std::memcpy(&length, bytes.data(), sizeof length);
    bytes.remove_prefix(sizeof length);
    if (length > bytes.size()) return std::nullopt;
    try {
      Safetensors file{Json::parse(bytes.substr(0, length)), bytes.substr(length)};
      file.header.erase("__metadata__");
      for (const Json& entry : file.header) {
        const std::array<size_t, 2> range = entry.at("data_offsets");
        if (range[0] > range[1] || range[1] > file.data.size()) return std::nullopt;
      }
      return file;
    } catch (const Json::exception&) {
      return std::nullopt;
    }
  }

  // False unless there is an array of this name and shape, of finite floating-point numbers.
  bool read(const std::string& name, const Dimensions& shape, std::span<float> values) const {
    const Json entry = header.value(name, Json::object());
    if (entry.value("shape", Json()) != Json(shape)) return false;
    const std::map<Json, int> depths = {{"F64", CV_64F}, {"F32", CV_32F}, {"F16", CV_16F}, {"BF16", CV_16U}};
    const auto depth = depths.find(entry.value("dtype", Json()));
    if (depth == depths.end()) return false;
    cv::Mat stored(1, static_cast<int>(values.size()), depth->second);
    const std::array<size_t, 2> range = entry.at("data_offsets");
    if (range[1] - range[0] != stored.total() * stored.elemSize()) return false;
    std::memcpy(stored.data, data.data() + range[0], range[1] - range[0]);
    cv::Mat floats(stored.size(), CV_32F, values.data());
    if (stored.depth() == CV_16U) {
      std::transform(stored.begin<uint16_t>(), stored.end<uint16_t>(), values.begin(),
                     [](uint32_t top_half) { return std::bit_cast<float>(top_half << 16); });
    } else {
      stored.convertTo(floats, CV_32F);
    }
    return cv::checkRange(floats);
  }

  Json header;
  std::string_view data;
};

struct Files {
  std::string origin;
  std::string weights;
  std::string config;  // Empty means ImageNet's usual normalisation.
};

Files files_of(const Backbone& backbone) {
  if (const fs::path& local = backbone.local_weights; !local.empty()) {
    const bool is_folder = fs::is_directory(local);
    const fs::path weights = is_folder ? local / kWeightsFile : local;
    const fs::path config = weights.parent_path() / kConfigFile;
    return {weights, read_file(weights),
            weights.filename() == kWeightsFile && fs::exists(config) ? read_file(config) : ""};
  }
  const auto is_weights = [](const std::string& bytes) { return Safetensors::parse(bytes).has_value(); };
  const auto is_json = [](const std::string& bytes) { return Json::accept(bytes); };
  std::string weights = fetch_from_hub(backbone.repository, kWeightsFile, is_weights);
  return {backbone.repository, std::move(weights),
          backbone.is_usual_repository ? "" : fetch_from_hub(backbone.repository, kConfigFile, is_json)};
}

void set_normalisation(const Files& files, const Network& network, Weights& weights) {
  std::array<float, 3> mean = {0.485F, 0.456F, 0.406F};
  std::array<float, 3> deviation = {0.229F, 0.224F, 0.225F};
  try {
    if (!files.config.empty()) {
      const Json config = Json::parse(files.config);
      const Json& pretraining = config.contains("pretrained_cfg") ? config.at("pretrained_cfg") : config;
      mean = pretraining.at("mean");
      deviation = pretraining.at("std");
    }
  } catch (const Json::exception& error) {
    throw InputError("{}: its {} gives no mean and std as timm writes them ({})", files.origin, kConfigFile,
                     error.what());
  }
  const std::string layer = kNormalisationLayer;
  for (size_t channel = 0; channel < mean.size(); ++channel) {
    network.slice(weights, layer + ".mean")[channel] = (255 * mean[channel] - kPixelMean) * kPixelGain;
    network.slice(weights, layer + ".variance")[channel] =
        std::pow(255 * deviation[channel] * kPixelGain, 2.F);
  }
}

}  // namespace

void Backbone::fetch() const { files_of(*this); }

void Backbone::load(const Network& network, Weights& weights) const {
  std::map<std::string, std::string> stored_names;
  for (const Part& part : parts) {
    const std::string layer = part.layer["name"].text();
    stored_names.insert({{layer + ".weight", part.convolution + ".weight"},
                         {layer + ".gain", part.batch_norm + ".weight"},
                         {layer + ".bias", part.batch_norm + ".bias"},
                         {layer + ".mean", part.batch_norm + ".running_mean"},
                         {layer + ".variance", part.batch_norm + ".running_var"}});
  }
  const Files files = files_of(*this);
  const std::optional<Safetensors> file = Safetensors::parse(files.weights);
  if (!file)
    throw InputError("{} is cut short, damaged or not a safetensors file; copy it again", files.origin);
  for (const Parameter& parameter : network.parameters) {
    const auto stored = stored_names.find(parameter.name);
    if (stored == stored_names.end()) continue;
    if (!file->read(stored->second, parameter.shape, network.slice(weights, parameter.name))) {
      throw InputError("{} has no usable array '{}' of shape {}; it needs weights like those of {}",
                       files.origin, stored->second, Json(parameter.shape).dump(), repository);
    }
  }
  set_normalisation(files, network, weights);
}

}  // namespace whimbrel
