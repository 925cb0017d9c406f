#include "whimbrel/learn/tally.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

namespace whimbrel {

void to_json(nlohmann::json& json, const LossTally& tally) {
  json = {{"confusion", tally.confusion},     {"loss", tally.loss},
          {"depth_error", tally.depth_error}, {"depth_cells", tally.depth_cells},
          {"value_error", tally.value_error}, {"value_count", tally.value_count},
          {"samples", tally.samples}};
  for (const auto& [image, found] : tally.found) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(found.data());
    json["found"].push_back(
        {image, nlohmann::json::binary({bytes, bytes + found.size() * sizeof(Detection)})});
  }
}

void from_json(const nlohmann::json& json, LossTally& tally) {
  tally.confusion = json.at("confusion");
  tally.loss = json.at("loss");
  tally.depth_error = json.at("depth_error");
  tally.depth_cells = json.at("depth_cells");
  tally.value_error = json.value("value_error", 0.0);
  tally.value_count = json.value("value_count", 0.0);
  tally.samples = json.value("samples", 0.0);
  for (const nlohmann::json& image : json.value("found", nlohmann::json::array())) {
    const std::vector<uint8_t>& bytes = image[1].get_binary();
    std::vector<Detection>& found = tally.found[image[0]];
    found.resize(bytes.size() / sizeof(Detection));
    std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(found.data()));
  }
}

LossTally& LossTally::operator+=(const LossTally& other) {
  if (confusion.empty()) confusion = LossTally(other.confusion.size()).confusion;
  for (size_t truth = 0; truth < other.confusion.size(); ++truth) {
    std::ranges::transform(confusion[truth], other.confusion[truth], confusion[truth].begin(), std::plus());
  }
  loss += other.loss;
  depth_error += other.depth_error;
  depth_cells += other.depth_cells;
  value_error += other.value_error;
  value_count += other.value_count;
  samples += other.samples;
  found.insert(other.found.begin(), other.found.end());
  return *this;
}

Metrics LossTally::metrics() const {
  double classified = 0;
  double right = 0;
  double recalls = 0;
  double classes_present = 0;
  for (size_t truth = 0; truth < confusion.size(); ++truth) {
    const double seen = std::accumulate(confusion[truth].begin(), confusion[truth].end(), 0.0);
    if (seen == 0) continue;
    classified += seen;
    right += confusion[truth][truth];
    recalls += confusion[truth][truth] / seen;
    ++classes_present;
  }
  const auto mean = [](double sum, double count) { return sum / std::max(1.0, count); };
  return {.loss = mean(loss, std::max(samples, classified)),
          .accuracy = mean(right, classified),
          .balanced_accuracy = mean(recalls, classes_present),
          .depth_error = mean(depth_error, depth_cells),
          .value_error = mean(value_error, value_count)};
}

}  // namespace whimbrel
