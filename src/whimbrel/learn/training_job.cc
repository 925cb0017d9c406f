#include "whimbrel/learn/training_job.h"

#include <nlohmann/json.hpp>

#include "whimbrel/learn/settings.h"

namespace whimbrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Metrics, loss, accuracy, balanced_accuracy, depth_error,
                                                value_error, map50, map50_95)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TrainingRecord::Epoch, train, validation, number)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingRecord, samples, validation_samples, skipped, images_per_s, epochs)

namespace {

constexpr int kRecordFormat = 1;

}  // namespace

std::string to_text(const TrainingRecord& record) {
  nlohmann::json json = record;
  json["format"] = kRecordFormat;
  return json.dump(2) + "\n";
}

TrainingRecord parse_record(const std::string& text) { return nlohmann::json::parse(text); }

void check_training_recipe(const Config& recipe, int class_count) {
  TrainSettings::parse(recipe["train"]);
  image_network_of(recipe, class_count);
}

}  // namespace whimbrel
