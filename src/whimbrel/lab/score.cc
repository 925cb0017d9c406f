#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/data/dataset.h"
#include "whimbrel/lab/supervised.h"
#include "whimbrel/learn/settings.h"
#include "whimbrel/learn/tally.h"

namespace whimbrel {
namespace {

constexpr size_t kMistakesShown = 24;
constexpr int kPictureWidth = 192;

// Where the data's classes and the model's fall among those that are scored.
struct ClassMatch {
  std::vector<int> of_data;
  std::vector<int> of_model;
};

ClassMatch match_classes(const Classifier& model, const std::vector<std::string>& data_classes,
                         Score& score) {
  const ModelInfo& info = model.info;
  ClassMatch match{.of_data = std::vector<int>(data_classes.size()),
                   .of_model = std::vector<int>(info.classes.size(), -1)};
  std::iota(match.of_data.begin(), match.of_data.end(), 0);
  std::vector<int> shared;
  for (const int label : match.of_data) {
    if (const std::optional<int> output = info.find_class(data_classes[label])) {
      match.of_model[*output] = label;
      shared.push_back(label);
    }
  }
  if (shared.size() == data_classes.size()) {
    score.classes = data_classes;
    for (size_t output = 0; output < info.classes.size(); ++output) {
      if (match.of_model[output] >= 0) continue;
      match.of_model[output] = static_cast<int>(score.classes.size());
      score.classes.push_back(info.classes[output]);
    }
  } else if (shared.size() == 1) {
    const std::string& name = data_classes[shared[0]];
    score.classes = {name, "not " + name};
    score.note = fmt::format(
        "The data and the model share only the class '{}', which is scored against the rest.", name);
    for (int& label : match.of_data) label = label == shared[0] ? 0 : 1;
    for (int& label : match.of_model) label = label == shared[0] ? 0 : 1;
  } else {
    throw InputError(
        "the data has the classes {}, and {} has {}; name the folders after the model's classes, or choose "
        "some with --classes",
        data_classes, model.path.string(), info.classes);
  }
  return match;
}

struct Outcome {
  Score::Item item;
  LossTally depth;
  std::string error;
};

LossTally compare_depths(const cv::Mat_<float>& log_predicted, const cv::Mat_<float>& true_m,
                         const DepthLoss& range) {
  LossTally tally;
  for (int cell = 0; cell < static_cast<int>(true_m.total()); ++cell) {
    if (std::isnan(true_m(cell))) continue;
    tally.depth_error += std::abs(log_predicted(cell) - range.log_in_range(true_m(cell)));
    ++tally.depth_cells;
  }
  return tally;
}

Gallery worst_mistakes(const Score& score) {
  std::vector<Score::Item> mistakes = score.items;
  std::erase_if(mistakes, [](const Score::Item& item) { return item.truth == item.predicted; });
  std::ranges::stable_sort(mistakes, {},
                           [](const Score::Item& item) { return item.probabilities[item.truth]; });
  mistakes.resize(std::min(mistakes.size(), kMistakesShown));
  Gallery gallery{.title = "The worst mistakes"};
  for (const Score::Item& item : mistakes) {
    const cv::Mat rgb = read_image(item.file);
    const int width = std::min(rgb.cols, kPictureWidth);
    gallery.pictures.push_back(
        {resize_area(rgb, {width, std::max(1, rgb.rows * width / rgb.cols)}),
         fmt::format("{} taken for {} ({:.0f}%): {}", score.classes[item.truth],
                     score.classes[item.predicted], 100 * item.probabilities[item.predicted],
                     item.file.filename().string())});
  }
  return gallery;
}

Section describe(const Score& score) {
  Headlines headlines{
      {{fmt::format("{:.1f}%", 100 * score.accuracy), "accuracy"},
       {fmt::format("{:.1f}%", 100 * score.balanced_accuracy), "balanced over classes"},
       {std::to_string(score.items.size()), score.split == "test" ? "test images" : "images"}}};
  if (score.depth_error)
    headlines.items.push_back({fmt::format("{:.3f}", *score.depth_error), "mean error of log depth"});
  Section section{"Classification", {headlines}};
  if (!score.note.empty()) section.figures.emplace_back(Paragraph{score.note});
  section.figures.emplace_back(ConfusionMatrix{"Confusion matrix", score.classes, score.confusion});
  if (score.accuracy < 1) section.figures.emplace_back(worst_mistakes(score));
  return section;
}

}  // namespace

Score score_model(const Model& model, const fs::path& data) {
  return score_split(Classifier::of(model), Dataset::open(data), "");
}

Score score_split(const Classifier& model, const Dataset& dataset, std::string split) {
  if (split.empty()) split = dataset.test.empty() ? "all" : "test";
  const std::vector<Example> examples = dataset.split_named(split);
  Score score{.split = split};
  const ClassMatch match = match_classes(model, dataset.classes, score);
  cv::Size grid;
  DepthLoss depth_range;
  if (dataset.has_depth && model.has_depth) {
    const Config recipe = Config::parse(model.info.recipe, model.path.string());
    grid = depth_grid_of(image_network_of(recipe, static_cast<int>(model.info.classes.size())));
    depth_range = TrainSettings::parse(recipe["train"]).depth;
  }

  std::vector<Outcome> outcomes(examples.size());
  tbb::parallel_for(size_t{0}, examples.size(), [&](size_t i) {
    try {
      const LabelledImage image = load_example(examples[i], model.info.input_size, grid);
      const Prediction prediction = model.predict(image.rgb);
      Score::Item& item = outcomes[i].item;
      item = {examples[i].file, match.of_data[examples[i].label], match.of_model[prediction.best_class()],
              std::vector<float>(score.classes.size())};
      for (size_t output = 0; output < match.of_model.size(); ++output)
        item.probabilities[match.of_model[output]] += prediction.probabilities[output];
      if (!image.depth_m.empty())
        outcomes[i].depth = compare_depths(prediction.maps.at("depth")[0], image.depth_m, depth_range);
    } catch (const InputError& error) {
      outcomes[i].error = error.what();
    }
  });

  LossTally tally(score.classes.size());
  std::vector<std::string> errors;
  for (const Outcome& outcome : outcomes) {
    if (!outcome.error.empty()) {
      errors.push_back(outcome.error);
      continue;
    }
    score.items.push_back(outcome.item);
    ++tally.confusion[outcome.item.truth][outcome.item.predicted];
    tally.depth_error += outcome.depth.depth_error;
    tally.depth_cells += outcome.depth.depth_cells;
  }
  report_skipped(errors, examples.size());
  const Metrics metrics = tally.metrics();
  score.skipped = errors.size();
  score.accuracy = metrics.accuracy;
  score.balanced_accuracy = metrics.balanced_accuracy;
  if (tally.depth_cells > 0) score.depth_error = metrics.depth_error;
  score.confusion = tally.confusion;
  score.sections = {describe(score)};
  return score;
}

}  // namespace whimbrel
