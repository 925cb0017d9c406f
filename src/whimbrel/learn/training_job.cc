#include "whimbrel/learn/training_job.h"

#include <nlohmann/json.hpp>

#include "whimbrel/core/child.h"
#include "whimbrel/core/error.h"
#include "whimbrel/learn/settings.h"

namespace whimbrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Metrics, loss, accuracy, balanced_accuracy, depth_error,
                                                value_error, map50, map50_95)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TrainingRecord::Epoch, train, validation, number)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingRecord, samples, validation_samples, skipped, images_per_s, epochs)

namespace {

constexpr int kRecordFormat = 1;
constexpr int kBadInput = 2;

// The trainer runs a replica on each of its own threads, so the libraries must start none. They read that
// from the environment as they load. OpenCV's IPP asks for the processor's identity in every call, which is
// slow.
const std::vector<std::string> kTrainerVariables = {"OMP_NUM_THREADS=1", "OPENCV_IPP=disabled"};

// The trainer gets the recipe as text, so a path in it can no longer be relative to its file.
std::string portable_text(const Config& recipe) {
  const Config weights = recipe["network"]["weights"];
  if (!weights) return recipe.dump();
  const nlohmann::json change = {{"network", {{"weights", weights.path().string()}}}};
  return recipe.changed_by(Config::parse(change.dump(), "the recipe")).dump();
}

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
  if (const Config fov = recipe["camera"]["fov_deg"]) fov.number(1, 179);
}

TrainingRecord run_trainer(const TrainingJob& job, int threads) {
  const auto [status, signal, message] =
      Child({program_folder() / "whimbrel-train", portable_text(job.recipe), job.skill, job.data, job.out,
             job.init, job.epochs ? std::to_string(*job.epochs) : "", std::to_string(job.seed),
             job.overwrite ? "overwrite" : "", std::to_string(threads), job.detects ? "detect" : ""},
            kTrainerVariables)
          .wait();
  if (signal != 0) {
    throw JobError(
        "training was stopped by signal {}; run the same command again to resume. If memory ran out, "
        "lower train.cache_mb or --threads",
        signal);
  }
  if (status == kBadInput) throw InputError("{}", message);
  if (status != 0) throw JobError("{}", message);
  return parse_record(read_file(job.out / kRecordFile));
}

}  // namespace whimbrel
