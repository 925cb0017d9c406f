#include "whimbrel/lab/supervised.h"

#include <fmt/ranges.h>

#include "whimbrel/core/error.h"
#include "whimbrel/lab/lab.h"
#include "whimbrel/learn/backbone.h"
#include "whimbrel/learn/trainer_process.h"

namespace whimbrel {

Plot learning_curve(const TrainingRecord& record, const std::string& title, const std::string& unit,
                    double Metrics::* metric) {
  const auto style = record.epochs.size() > 1 ? Series::Style::kLine : Series::Style::kPoints;
  Series train{.name = "training (augmented)", .style = style};
  Series validation{.name = "validation", .style = style};
  for (const TrainingRecord::Epoch& epoch : record.epochs) {
    train.x.push_back(epoch.number);
    train.y.push_back(epoch.train.*metric);
    validation.y.push_back(epoch.validation.*metric);
  }
  validation.x = train.x;
  return {.title = title, .x_label = "epoch", .y_label = unit, .series = {train, validation}};
}

Section learning_curves(const TrainingRecord& record) {
  const Metrics& last = record.epochs.back().validation;
  const Headlines headlines{{{fmt::format("{:.1f}%", 100 * last.accuracy), "validation accuracy"},
                             {fmt::format("{:.1f}%", 100 * last.balanced_accuracy), "balanced over classes"},
                             {std::to_string(record.samples - record.validation_samples), "training images"},
                             {fmt::format("{:.0f}", record.images_per_s), "images a second"}}};
  Section section{"Training",
                  {headlines, learning_curve(record, "Loss", "loss", &Metrics::loss),
                   learning_curve(record, "Accuracy", "share right", &Metrics::accuracy)}};
  if (last.depth_error > 0)
    section.figures.emplace_back(
        learning_curve(record, "Depth error", "mean |ln(predicted / true)|", &Metrics::depth_error));
  if (last.value_error > 0)
    section.figures.emplace_back(
        learning_curve(record, "Error of the values", "mean absolute", &Metrics::value_error));
  return section;
}

std::optional<std::string> backbone_of(const Model& model) {
  const std::optional<Backbone> backbone =
      Backbone::of(Config::parse(model.info().recipe, model.path())["network"]);
  return backbone ? std::optional(backbone->repository) : std::nullopt;
}

void make_output_folder(const fs::path& out) {
  std::error_code error;
  fs::create_directories(out, error);
  if (error)
    throw InputError("cannot make the folder {}: {}; choose another --out", out.string(), error.message());
}

TrainingJob training_job_of(const Job& job, const std::string& skill) {
  return {job.recipe, skill, job.data, job.out, job.init, job.epochs, job.seed, job.overwrite, job.device};
}

TrainedModel train_supervised(const TrainingJob& job, const std::vector<fs::path>& more_data) {
  const TrainingSet set = TrainingSet::gather(job.data, more_data, {});
  // A skill would not know what to do on seeing a further class, which is most likely a misspelt one.
  for (const TrainingSet::Source& source : set.sources) {
    const std::optional<DatasetDescription> collected = finished_description(source.folder);
    if (more_data.empty() || !collected || collected->classes.size() == set.classes.size()) continue;
    throw InputError("{} knows no class '{}'; name the folders {}", job.skill, set.classes.back(),
                     fmt::join(collected->classes, ", "));
  }
  return train_on_set(job, set);
}

TrainedModel train_on_set(TrainingJob job, const TrainingSet& set) {
  const fs::path model = job.out / kModelFile;
  refuse_overwrite(model, job.overwrite);
  // These are checked here, where errors can name the recipe's own file and line.
  check_training_recipe(job.recipe, static_cast<int>(set.classes.size()));
  if (!job.init.empty()) Model(job.init).require(ModelInfo::Kind::kClassifier);
  make_output_folder(job.out);
  job.data = job.out / ".images";
  set.write(job.data);
  const TrainingRecord record = run_trainer(job);
  return {model, record, {learning_curves(record)}};
}

}  // namespace whimbrel
