#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "whimbrel/core/image.h"
#include "whimbrel/data/boxes/dataset.h"
#include "whimbrel/lab/avoid/plan.h"
#include "whimbrel/lab/avoid/seeing.h"
#include "whimbrel/lab/collection.h"
#include "whimbrel/lab/detection/detector.h"
#include "whimbrel/lab/text_table.h"
#include "whimbrel/lab/worlds.h"
#include "whimbrel/skills/avoid/random_boxes.h"

namespace whimbrel::avoid {
namespace {

constexpr int kFramesPerWorld = 4;

// All that the model may have seen, as one class.
std::vector<Detection> look(const Model& model, const cv::Mat& rgb, Random random) {
  std::vector<Detection> found = model.info().kind == ModelInfo::Kind::kDetector
                                     ? model.detect(rgb, kLeastScoreForPrecision)
                                     : detect_by_random_boxes(model, rgb, random);
  for (Detection& one : found) one.label = 0;
  return found;
}

std::vector<JudgedImage> judge_photos(const Model& model, const fs::path& folder, uint64_t seed) {
  BoxDataset dataset = BoxDataset::open(folder);
  std::vector<BoxExample> examples = dataset[Split::kTest];
  if (examples.empty()) {
    for (const auto& split : dataset.splits) examples.insert(examples.end(), split.begin(), split.end());
  }
  std::vector<JudgedImage> images(examples.size());
  tbb::parallel_for(size_t{0}, images.size(), [&](size_t i) {
    const cv::Mat rgb = read_image(examples[i].file);
    const BoxExample example = examples[i].in_pixels(rgb.size());
    images[i] = {example.objects, look(model, rgb, Random(seed, "photo", i)), example.crowds};
    for (auto* labels : {&images[i].truth, &images[i].crowds}) {
      for (Detection& label : *labels) label.label = 0;
    }
  });
  return images;
}

}  // namespace

void check_seeing_keys(const Config& recipe, const Plan& plan) {
  recipe.allow_keys(
      {"name", "skill", "credits", "camera", "collect", "network", "detect", "train", "fly", "eval"});
  const auto check = plan.samples == Plan::Samples::kBoxes ? check_detector_recipe : check_training_recipe;
  check(recipe, static_cast<int>(plan.classes.size()));
}

Summary train(const Job& job) {
  const Plan plan(job);
  check_seeing_keys(job.recipe, plan);
  if (plan.samples == Plan::Samples::kBoxes) return train_detector(job, "avoid");
  return train_and_score_classifier(job, "avoid");
}

Summary score_seeing(const Model& model, uint64_t seed, int frames, const fs::path& photos) {
  Summary summary;
  Table table{"Finding boxes", {"images", "count", "mAP50", "precision", "recall"}};
  const auto add = [&](const std::string& name, const std::vector<JudgedImage>& images) {
    const DetectionQuality quality = judge_detections(images, 1);
    summary.json[name] = {{"map50", quality.map50},
                          {"precision", quality.precision},
                          {"recall", quality.recall},
                          {"images", images.size()}};
    table.rows.push_back({name, std::to_string(images.size())});
    for (const double figure : {quality.map50, quality.precision, quality.recall})
      table.rows.back().push_back(fmt::format("{:.3f}", figure));
  };
  const std::vector<JudgedImage> real =
      photos.empty() ? std::vector<JudgedImage>() : judge_photos(model, photos, seed);

  const ViewRules rules;
  std::vector<JudgedImage> images(frames);
  const auto judge_world = [&](int first) {
    const Random stream = evaluation_stream(seed, first / kFramesPerWorld);
    const Stage stage(rules, first / kFramesPerWorld, stream);
    for (int i = first; i < std::min(frames, first + kFramesPerWorld); ++i) {
      const Viewpoint view = stage.any_view(stream.fork("view", i));
      images[i] = {labels_of(view.boxes, rules.labels()), look(model, view.rgb, stream.fork("boxes", i)),
                   crowds_of(view.boxes, rules.labels())};
    }
  };
  tbb::parallel_for(0, frames, kFramesPerWorld,
                    [&](int first) { tbb::this_task_arena::isolate([&] { judge_world(first); }); });
  add("generated", images);
  for (JudgedImage& image : images) image.crowds.clear();
  add("generated_strictly", images);
  if (!photos.empty()) add("photos", real);
  summary.text = as_text(table);
  summary.sections = {
      {"Seeing",
       {table, Paragraph{"Boxes that are tiny or mostly hidden have no label. To find one is neither "
                         "right nor wrong, except in the strict row, where it is a false alarm."}}}};
  return summary;
}

}  // namespace whimbrel::avoid
