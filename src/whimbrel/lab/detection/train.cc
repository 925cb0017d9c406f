#include <fmt/ranges.h>

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/lab/detection/detector.h"
#include "whimbrel/lab/detection/fit_recipe.h"
#include "whimbrel/lab/detection/score.h"
#include "whimbrel/learn/detection/settings.h"

namespace whimbrel {
namespace {

constexpr size_t kSizeSamples = 9;

// The median of a few.
cv::Size typical_size(const std::vector<BoxExample>& examples) {
  std::vector<cv::Size> sizes;
  std::string problem;
  for (size_t i = 0; i < examples.size(); i += std::max<size_t>(1, examples.size() / kSizeSamples)) {
    try {
      sizes.push_back(read_image(examples[i].file).size());
    } catch (const InputError& error) {
      problem = error.what();
    }
  }
  if (sizes.empty()) throw InputError("the training images cannot be read; repair them or their paths: {}", problem);
  std::ranges::sort(sizes, {}, &cv::Size::aspectRatio);
  return sizes[sizes.size() / 2];
}

void warn_of_empty_classes(const TrainingBoxes& boxes, const fs::path& data) {
  std::vector<bool> seen(boxes.classes.size());
  for (const BoxExample& example : boxes.train) {
    for (const Detection& object : example.objects) seen[object.label] = true;
  }
  if (std::ranges::count(seen, true) == 0 || boxes.validation.empty()) {
    throw InputError("{} is too little to train on; it needs two images with boxes, outside any test split", data.string());
  }
  for (size_t label = 0; label < seen.size(); ++label) {
    if (!seen[label]) log_warning(fmt::format("the class '{}' has no training boxes", boxes.classes[label]));
  }
}

// Classes are matched by name. Only the first data set gives up images if it has no validation split.
TrainingBoxes gather(const Job& job, std::vector<DatasetDescription>& descriptions) {
  std::vector<fs::path> paths = {job.data};
  paths.insert(paths.end(), job.more_data.begin(), job.more_data.end());
  std::vector<int> repeats = DetectSettings::parse(job.recipe["detect"]).repeats;
  repeats.resize(paths.size(), 1);
  BoxDataset all;
  TrainingBoxes boxes;
  for (size_t i = 0; i < paths.size(); ++i) {
    BoxDataset dataset = BoxDataset::open(paths[i]);
    if (dataset[Split::kTrain].empty())
      throw InputError("{} has no training split; name one, such as 'train: images' in data.yaml", paths[i].string());
    if (i == 0 || !dataset[Split::kVal].empty()) dataset.ensure_validation();
    if (dataset.description) descriptions.push_back(*dataset.description);
    std::vector<int> labels;
    for (const std::string& name : dataset.classes) labels.push_back(all.class_named(name));
    for (const Split split : {Split::kTrain, Split::kVal}) {
      for (BoxExample& example : dataset[split]) {
        for (Detection& object : example.objects) object.label = labels[object.label];
        for (Detection& crowd : example.crowds) crowd.label = labels[crowd.label];
        (split == Split::kTrain ? boxes.train : boxes.validation).push_back(std::move(example));
      }
    }
    boxes.repeats.resize(boxes.train.size(), repeats[i]);
  }
  boxes.classes = all.classes;
  warn_of_empty_classes(boxes, job.data);
  const cv::Size size = typical_size(boxes.train);
  boxes.image_width = size.width;
  boxes.image_height = size.height;
  return boxes;
}

Section learning_curves(const TrainingRecord& record, const std::vector<std::string>& choices) {
  Plot precision = learning_curve(record, "Mean average precision on the validation images", "mAP", &Metrics::map50);
  precision.series = {precision.series.back(), learning_curve(record, "", "", &Metrics::map50_95).series.back()};
  precision.series[0].name = "mAP50";
  precision.series[1].name = "mAP50-95";
  Section section{"Training", {learning_curve(record, "Loss", "loss", &Metrics::loss), precision}};
  if (!choices.empty()) section.figures.emplace_back(Paragraph{fmt::format("Fitted to the data: {}.", fmt::join(choices, "; "))});
  return section;
}

}  // namespace

void check_detector_recipe(const Config& recipe, int class_count) {
  TrainSettings::parse(recipe["train"]);
  detector_network_of(recipe, has_input_size(recipe) ? input_size_of(recipe) : cv::Size(kUsualSidePx, kUsualSidePx), class_count);
  if (const Config fov = recipe["camera"]["fov_deg"]) fov.number(1, 179);
}

Summary train_detector(const Job& job, const std::string& skill) {
  const fs::path model = job.out / kModelFile;
  refuse_overwrite(model, job.overwrite);
  check_detector_recipe(job.recipe, 1);
  std::vector<DatasetDescription> descriptions;
  const TrainingBoxes boxes = gather(job, descriptions);
  const FittedRecipe fitted = fit_recipe(job, boxes, descriptions);
  if (!fitted.choices.empty()) log_info(fmt::format("fitted to the data: {}", fmt::join(fitted.choices, "; ")));

  const fs::path labels = job.out / ".labels";
  make_output_folder(job.out);
  boxes.write(labels);
  const TrainingRecord record = run_trainer(
      {fitted.recipe, skill, labels, job.out, job.init, job.epochs, job.seed, job.overwrite, true}, thread_count());
  fs::remove(labels);

  DetectorScore score = score_examples(Model(model), boxes.classes, boxes.validation, "validation", kUsualThreshold);
  Summary summary = std::move(score.summary);
  summary.json["model"] = model.string();
  summary.json["validation_samples"] = record.validation_samples;
  summary.json["samples"] = boxes.train.size() + boxes.validation.size() - record.skipped;
  summary.json["skipped"] = record.skipped;
  summary.json["images_per_s"] = record.images_per_s;
  summary.text = fmt::format("wrote {} from {} images; {} skipped\n{}", model.string(), summary.json["samples"].get<size_t>(),
                             record.skipped, summary.text);
  summary.sections.push_back(learning_curves(record, fitted.choices));
  return summary;
}

}  // namespace whimbrel
