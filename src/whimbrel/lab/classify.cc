#include "whimbrel/lab/classify.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"
#include "whimbrel/data/augment.h"
#include "whimbrel/lab/supervised.h"
#include "whimbrel/learn/image_network.h"
#include "whimbrel/learn/settings.h"

namespace whimbrel {
namespace {

// With more images than this, a fifth more of them gains too little for twice the time.
constexpr size_t kMostToRefit = 3000;

// `epochs: auto` falls with the root of the number of images.
constexpr double kEpochsForOneImage = 120;
constexpr int kFewestEpochs = 3;
constexpr int kMostEpochs = 30;

bool is_auto(const Config& value) { return value && lower_case(value.text()) == "auto"; }

Config fitted_to(const TrainingSet& set, Config recipe) {
  if (is_auto(recipe["train"]["epochs"])) {
    const double epochs = std::ceil(kEpochsForOneImage / std::sqrt(1 + set.train.size()));
    const std::string change = fmt::format("train: {{epochs: {}}}",
                                           std::clamp(static_cast<int>(epochs), kFewestEpochs, kMostEpochs));
    recipe = recipe.changed_by(Config::parse(change, "the recipe"));
  }
  // Other classes may be directions under names that we do not know, or letters.
  if (is_auto(recipe["train"]["augment"]["flip"])) {
    const std::string change = fmt::format("train: {{augment: {{flip: {}}}}}", has_sides(set.classes));
    recipe = recipe.changed_by(Config::parse(change, "the recipe"));
  }
  return recipe;
}

// Adds the figures of each folder's validation images, so that many simulated ones cannot hide the real
// ones'.
void score_folders(const fs::path& model, const TrainingSet& set, Summary& summary) {
  const Classifier classifier = Classifier::of(Model(model));
  for (size_t source = 0; source < set.sources.size(); ++source) {
    Dataset part{.classes = set.classes, .val = set.val};
    std::erase_if(part.val,
                  [&](const Example& example) { return std::cmp_not_equal(example.source, source); });
    if (part.val.empty()) continue;
    Score score = score_split(classifier, part, "val");
    const std::string& folder = set.sources[source].folder;
    score.sections.front().heading = "Validation images of " + folder;
    summary.sections.push_back(score.sections.front());
    if (set.sources.size() == 1) return;
    summary.json["folders"].push_back({{"data", folder},
                                       {"repeats", set.sources[source].repeats},
                                       {"validation_samples", score.items.size()},
                                       {"accuracy", score.accuracy},
                                       {"balanced_accuracy", score.balanced_accuracy}});
    summary.text += fmt::format("\n  {}: accuracy {:.1f}%, balanced {:.1f}%, on {}", folder,
                                100 * score.accuracy, 100 * score.balanced_accuracy, score.items.size());
  }
}

Summary summarise(const TrainedModel& trained, const TrainingSet& set, const fs::path& model) {
  const TrainingRecord& record = trained.record;
  const Metrics& last = record.epochs.back().validation;
  const std::optional<std::string> backbone = backbone_of(Model(trained.model));
  Summary summary{
      {{"model", model.string()},
       {"backbone", backbone ? nlohmann::ordered_json(*backbone) : nullptr},
       {"classes", set.classes},
       {"samples", record.samples},
       {"skipped", record.skipped},
       {"leaked", set.leaked},
       {"validation_samples", record.validation_samples},
       {"accuracy", last.accuracy},
       {"balanced_accuracy", last.balanced_accuracy},
       {"images_per_s", record.images_per_s}},
      fmt::format("wrote {}, {}, for {}\naccuracy {:.1f}%, balanced {:.1f}%, on {} validation "
                  "images of {}; {} skipped",
                  model.string(), backbone ? "built on " + *backbone : "with no pretrained backbone",
                  fmt::join(set.classes, ", "), 100 * last.accuracy, 100 * last.balanced_accuracy,
                  record.validation_samples, record.samples, record.skipped),
      trained.sections};
  score_folders(trained.model, set, summary);
  return summary;
}

void add_note(const std::string& note, Summary& summary) {
  summary.text += "\n" + note;
  summary.sections.front().figures.emplace_back(Paragraph{note});
}

}  // namespace

Summary train_classifier(const Job& job) {
  if (job.data.empty())
    throw InputError("train classify needs --data: a folder that holds one folder of images for each class");
  // A skill's recipe serves too; its other sections are then not read.
  job.recipe.allow_keys(
      {"name", "skill", "camera", "data", "network", "train", "credits", "collect", "fly", "eval"});
  // So that a slip does not show only after every image has been read.
  TrainSettings::parse(fitted_to({}, job.recipe)["train"]);
  parse_image_network(job.recipe, input_size_of(job.recipe), 2);
  const DataSettings settings = DataSettings::parse(job.recipe["data"]);
  const TrainingSet set = TrainingSet::gather(job.data, job.more_data, settings);
  TrainingJob training = training_job_of(job, "classify");
  training.recipe = fitted_to(set, job.recipe);
  const bool refits = settings.refit && set.train.size() <= kMostToRefit &&
                      std::ranges::any_of(set.sources, &TrainingSet::Source::was_split_here);

  TrainingJob trial = training;
  if (refits) {
    make_output_folder(job.out);
    trial.out /= ".trial";
    trial.overwrite = true;
  }
  const TrainedModel trained = train_on_set(trial, set);
  Summary summary = summarise(trained, set, job.out / kModelFile);
  summary.json["refitted"] = refits;
  if (set.leaked > 0)
    add_note(fmt::format("The split leaks: {} validation and test images are related to training images.",
                         set.leaked),
             summary);
  if (!refits) return summary;

  log_info("training again, on the validation images too");
  train_on_set(training, set.without_holding_out());
  fs::rename(trial.out / kRecordFile, job.out / kRecordFile);
  fs::remove_all(trial.out);
  add_note(
      "These figures are of a first run, which held those images out. The model then learnt from them too.",
      summary);
  return summary;
}

}  // namespace whimbrel
