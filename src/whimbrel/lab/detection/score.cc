#include "whimbrel/lab/detection/score.h"

#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "whimbrel/core/draw_boxes.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"
#include "whimbrel/data/splits.h"

namespace whimbrel {
namespace {

constexpr size_t kGallerySize = 12;
constexpr int kGallerySidePx = 400;
constexpr size_t kMostCurves = 8;

// For each of the model's classes, the data's.
std::vector<std::optional<int>> match_classes(const Model& model, const std::vector<std::string>& classes) {
  const ModelInfo& info = model.info();
  std::vector<std::optional<int>> labels(info.classes.size());
  std::vector<std::string> unknown;
  for (int label = 0; label < std::ssize(classes); ++label) {
    if (const auto own = info.find_class(classes[label])) {
      labels[*own] = label;
    } else {
      unknown.push_back(classes[label]);
    }
  }
  if (unknown.empty()) return labels;
  if (classes.size() == 1 && info.classes.size() == 1) {
    log_warning(fmt::format("the model's only class, '{}', is scored as the data's, '{}'", info.classes[0],
                            classes[0]));
    return {0};
  }
  if (unknown.size() == classes.size()) {
    throw InputError("{} knows {} and the data has {}; give the same classes the same names",
                     model.path().string(), info.classes, classes);
  }
  log_warning(
      fmt::format("{} does not know {}; their objects count as missed", model.path().string(), unknown));
  return labels;
}

Gallery worst_images(const std::vector<JudgedImage>& images, const std::vector<std::string>& files,
                     const DetectorScore& score) {
  std::vector<DetectionQuality> each;
  each.reserve(images.size());
  for (const JudgedImage& image : images) {
    each.push_back(judge_detections({image}, score.classes.size(), score.quality.threshold));
    each.back().classes = {};
  }
  std::vector<size_t> order(images.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t i) { return each[i].misses + each[i].false_alarms; });
  Gallery gallery{"From the image with the most mistakes to that with the fewest; labels are thin and white"};
  const size_t count = std::min(kGallerySize, order.size());
  for (size_t place = 0; place < count; ++place) {
    const size_t i = order[place * (order.size() - 1) / std::max<size_t>(1, count - 1)];
    const cv::Mat whole = read_image(files[i]);
    const float scale =
        static_cast<float>(kGallerySidePx) / static_cast<float>(std::max(whole.cols, whole.rows));
    cv::Mat rgb = resize_area(whole, {cvCeil(static_cast<float>(whole.cols) * scale),
                                      cvCeil(static_cast<float>(whole.rows) * scale)});
    for (const Detection& object : images[i].truth) draw_outline(rgb, object.box.scaled(scale, scale));
    for (const Detection& found : images[i].found) {
      if (found.score >= score.quality.threshold)
        draw_box(rgb, found.box.scaled(scale, scale), score.classes[found.label], found.score);
    }
    gallery.pictures.push_back(
        {rgb, fmt::format("{}: {} found, {} missed, {} false", fs::path(files[i]).filename().string(),
                          each[i].hits, each[i].misses, each[i].false_alarms)});
  }
  return gallery;
}

Summary summarise(const DetectorScore& score, size_t image_count, const std::string& split) {
  const DetectionQuality& quality = score.quality;
  const auto figure = [](double value) { return fmt::format("{:.3f}", value); };
  const std::string images = fmt::format("{} {}images", image_count, split == "all" ? "" : split + " ");
  Summary summary{
      {{"map50", quality.map50},
       {"map50_95", quality.map50_95},
       {"precision", quality.precision},
       {"recall", quality.recall},
       {"f1", quality.f1},
       {"threshold", quality.threshold},
       {"split", split},
       {"samples", image_count}},
      fmt::format(
          "mAP50 {:.3f}, mAP50-95 {:.3f} on {}; precision {:.3f}, recall {:.3f}, F1 {:.3f} at a score of {}",
          quality.map50, quality.map50_95, images, quality.precision, quality.recall, quality.f1,
          quality.threshold)};
  Table table{"Classes", {"class", "objects", "AP50", "AP50-95"}};
  Plot plot{
      .title = "Precision against recall, at an overlap of 0.5", .x_label = "recall", .y_label = "precision"};
  for (size_t label = 0; label < score.classes.size(); ++label) {
    const DetectionQuality::Class& one = quality.classes[label];
    const std::string& name = score.classes[label];
    if (one.objects == 0) continue;
    summary.json["classes"][name] = {{"objects", one.objects}, {"ap50", one.ap50}, {"ap50_95", one.ap50_95}};
    if (score.classes.size() > 1)
      summary.text += fmt::format("\n  {}: AP50 {:.3f} of {} objects", name, one.ap50, one.objects);
    table.rows.push_back({name, std::to_string(one.objects), figure(one.ap50), figure(one.ap50_95)});
    if (plot.series.size() == kMostCurves) continue;
    Series& curve = plot.series.emplace_back(Series{.name = name, .y = one.precisions});
    while (curve.x.size() < curve.y.size())
      curve.x.push_back(static_cast<double>(curve.x.size()) / static_cast<double>(curve.y.size() - 1));
  }
  const Headlines headlines{{{figure(quality.map50), "mAP50"},
                             {figure(quality.map50_95), "mAP50-95"},
                             {figure(quality.precision), "precision"},
                             {figure(quality.recall), "recall"},
                             {figure(quality.f1), "F1"}}};
  summary.sections = {{"Detection on " + images, {headlines, table, plot}}};
  return summary;
}

}  // namespace

DetectorScore score_examples(const Model& model, const std::vector<std::string>& classes,
                             const std::vector<BoxExample>& examples, const std::string& split,
                             double threshold, std::vector<std::string>* errors) {
  const std::vector<std::optional<int>> labels = match_classes(model, classes);
  std::vector<JudgedImage> all(examples.size());
  std::vector<Box> frames(examples.size());
  std::vector<std::string> problems(examples.size());
  tbb::parallel_for(size_t{0}, examples.size(), [&](size_t i) {
    try {
      const cv::Mat rgb = read_image(examples[i].file);
      const BoxExample example = examples[i].in_pixels(rgb.size());
      frames[i] = {0, 0, static_cast<float>(rgb.cols), static_cast<float>(rgb.rows)};
      all[i] = {.truth = example.objects, .crowds = example.crowds};
      for (const Detection& found : model.detect(rgb, kLeastScoreForPrecision)) {
        if (const std::optional<int> label = labels[found.label])
          all[i].found.push_back({found.box, *label, found.score});
      }
    } catch (const InputError& error) {
      problems[i] = error.what();
    }
  });
  std::vector<JudgedImage> images;
  std::vector<JudgedImage> guesses;  // What needs no model: a box over the whole frame.
  std::vector<std::string> files;
  for (size_t i = 0; i < examples.size(); ++i) {
    if (problems[i].empty()) {
      guesses.push_back({all[i].truth, {}, all[i].crowds});
      for (int label = 0; label < std::ssize(classes); ++label)
        guesses.back().found.push_back({frames[i], label});
      images.push_back(std::move(all[i]));
      files.push_back(examples[i].file);
    } else if (errors != nullptr) {
      errors->push_back(problems[i]);
    }
  }
  DetectorScore score{judge_detections(images, classes.size(), threshold), classes};
  score.summary = summarise(score, images.size(), split);
  score.summary.json["whole_frame_map50"] = judge_detections(guesses, classes.size()).map50;
  score.summary.sections.front().figures.emplace_back(worst_images(images, files, score));
  return score;
}

DetectorScore score_detector(const Model& model, const fs::path& data, const std::string& split,
                             double threshold) {
  model.require(ModelInfo::Kind::kDetector);
  BoxDataset dataset = BoxDataset::open(data);
  const std::string name = !split.empty()                  ? lower_case(split)
                           : dataset[Split::kTest].empty() ? "all"
                                                           : "test";
  std::vector<BoxExample> examples;
  for (size_t i = 0; i < dataset.splits.size(); ++i) {
    if (name == "all" || name == kSplitFolders.at(i))
      std::ranges::move(dataset.splits.at(i), std::back_inserter(examples));
  }
  if (examples.empty())
    throw InputError("{} has no '{}' split; choose from train, val, test and all", data.string(), name);
  if ((name == "val" || name == "test") && !dataset.description && !dataset[Split::kTrain].empty())
    report_leaks(files_of(dataset[Split::kTrain]), files_of(examples), name == "val" ? "validation" : name);
  if (!dataset.has_names) {
    // Its numbers are then the model's.
    dataset.classes.resize(std::max(dataset.classes.size(), model.info().classes.size()));
    std::ranges::copy(model.info().classes, dataset.classes.begin());
  }
  std::vector<std::string> errors;
  DetectorScore score = score_examples(model, dataset.classes, examples, name, threshold, &errors);
  report_skipped(errors, examples.size());
  if (score.quality.hits + score.quality.misses == 0)
    log_warning(data.string() + " has no objects there, so only false alarms tell anything");
  score.summary.json["false_alarms"] = score.quality.false_alarms;
  score.summary.json["skipped"] = errors.size();
  score.summary.text += errors.empty() ? "" : fmt::format("\n  {} skipped", errors.size());
  return score;
}

}  // namespace whimbrel
