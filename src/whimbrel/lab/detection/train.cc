#include <fmt/ranges.h>

#include "whimbrel/core/progress.h"
#include "whimbrel/lab/detection/score.h"
#include "whimbrel/learn/trainer_process.h"

namespace whimbrel {
namespace {

Section learning_curves(const TrainingRecord& record, const std::vector<std::string>& choices) {
  Plot precision =
      learning_curve(record, "Mean average precision on the validation images", "mAP", &Metrics::map50);
  precision.series = {precision.series.back(),
                      learning_curve(record, "", "", &Metrics::map50_95).series.back()};
  precision.series[0].name = "mAP50";
  precision.series[1].name = "mAP50-95";
  Section section{"Training", {learning_curve(record, "Loss", "loss", &Metrics::loss), precision}};
  if (!choices.empty())
    section.figures.emplace_back(Paragraph{fmt::format("Fitted to the data: {}.", fmt::join(choices, "; "))});
  return section;
}

}  // namespace

Summary train_detector(const Job& job, const std::string& skill) {
  const fs::path model = job.out / kModelFile;
  refuse_overwrite(model, job.overwrite);
  TrainingJob training = training_job_of(job, skill);
  training.detects = true;
  const auto [boxes, recipe, choices] = DetectorPlan::make(training, job.more_data);
  if (!choices.empty()) log_info(fmt::format("fitted to the data: {}", fmt::join(choices, "; ")));
  training.recipe = recipe;
  training.data = job.out / ".labels";
  make_output_folder(job.out);
  boxes.write(training.data);
  const TrainingRecord record = run_trainer(training);

  DetectorScore score =
      score_examples(Model(model), boxes.classes, boxes.validation, "validation", kUsualThreshold);
  Summary summary = std::move(score.summary);
  summary.json["model"] = model.string();
  summary.json["validation_samples"] = record.validation_samples;
  summary.json["samples"] = boxes.train.size() + boxes.validation.size() - record.skipped;
  summary.json["skipped"] = record.skipped;
  summary.json["images_per_s"] = record.images_per_s;
  summary.text = fmt::format("wrote {} from {} images; {} skipped\n{}", model.string(),
                             summary.json["samples"].get<size_t>(), record.skipped, summary.text);
  summary.sections.push_back(learning_curves(record, choices));
  return summary;
}

}  // namespace whimbrel
