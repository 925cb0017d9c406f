#include <fmt/format.h>

#include "whimbrel/core/image.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/data/boxes/dataset.h"
#include "whimbrel/lab/detection/detector.h"
#include "whimbrel/lab/stairs/seeing.h"
#include "whimbrel/lab/text_table.h"

namespace whimbrel::stairs {
namespace {

constexpr double kThreshold = 0.25;  // Darknet's own.

using Detector = std::function<std::vector<Detection>(const cv::Mat& rgb)>;

Detector detector_of(const Model& model) {
  return [model](const cv::Mat& rgb) { return model.detect(rgb, kLeastScoreForPrecision); };
}

std::vector<Detection> whole_frame(const cv::Mat& rgb) {
  return {{{0, 0, static_cast<float>(rgb.cols), static_cast<float>(rgb.rows)}}};
}

// The study does not define its accuracy. Here a frame with no stairs and no alarm counts as one more right
// answer, beside the hits.
nlohmann::ordered_json measure(const std::string& name, const Detector& detect,
                               const std::vector<BoxExample>& examples) {
  std::vector<JudgedImage> images;
  int rightly_silent = 0;
  for (const BoxExample& example : examples) {
    const cv::Mat rgb = read_image(example.file);
    const BoxExample labels = example.in_pixels(rgb.size());
    images.push_back({labels.objects, detect(rgb), labels.crowds});
    if (labels.objects.empty() && judge_detections({images.back()}, 1, kThreshold).false_alarms == 0)
      ++rightly_silent;
  }
  const DetectionQuality quality = judge_detections(images, 1, kThreshold);
  const double right = quality.hits + rightly_silent;
  return {{"name", name},
          {"accuracy", right / std::max(1.0, right + quality.false_alarms + quality.misses)},
          {"precision", quality.precision},
          {"recall", quality.recall},
          {"f1", quality.f1},
          {"map50", quality.map50}};
}

Config shipped_recipe(const std::string& name) {
  return Config::load(find_resource("recipes", name, ".yaml"), "recipes");
}

bool is_trained(const fs::path& model, int epochs) {
  return fs::exists(model) &&
         Config::parse(Model(model).info().recipe, model.string())["train"]["epochs"].integer() == epochs;
}

Config with_original_network(const Config& recipe) {
  std::string network = "network:\n  ";
  for (const char letter : shipped_recipe("detect-yolov3-tiny")["network"].dump())
    network += letter == '\n' ? "\n  " : std::string(1, letter);
  return recipe.changed_by(Config::parse(network, "YOLOv3-tiny"));
}

}  // namespace

Summary train(const Job& job) { return train_detector(job, "stairs"); }

Summary compare_detectors(const Job& job) {
  const fs::path folder = job.out / "detectors";
  Job study{.recipe = shipped_recipe("stairs-paper"),
            .seed = job.seed,
            .overwrite = job.overwrite,
            .data = folder / "data",
            .count = job.count,
            .epochs = job.epochs,
            .device = job.device};
  const int epochs = job.epochs.value_or(study.recipe["train"]["epochs"].integer());
  log_info(collect(study).text);
  const std::vector<BoxExample> test = BoxDataset::open(study.data)[Split::kTest];

  Summary summary;
  nlohmann::ordered_json& rows = summary.json["detectors"];
  for (const bool improved : {true, false}) {
    study.out = folder / (improved ? "improved" : "yolov3-tiny");
    if (!improved) study.recipe = with_original_network(study.recipe);
    const fs::path model = study.out / kModelFile;
    if (job.overwrite || !is_trained(model, epochs)) log_info(train(study).text);
    rows.push_back(
        measure(improved ? "improved YOLOv3-tiny" : "YOLOv3-tiny", detector_of(Model(model)), test));
  }
  rows.push_back(measure("the shipped model", detector_of(Model("stairs")), test));
  rows.push_back(measure("a box over the whole frame", whole_frame, test));

  Table table{fmt::format("On {} test images", test.size()),
              {"detector", "accuracy", "precision", "recall", "F1", "mAP50"},
              {{"the study's improved one, on its photos", "92.1%", "", "", "", "91.6%"}}};
  for (const auto& row : rows) {
    table.rows.push_back({row["name"].get<std::string>()});
    for (const char* key : {"accuracy", "precision", "recall", "f1", "map50"})
      table.rows.back().push_back(fmt::format("{:.1f}%", 100 * row[key].get<double>()));
  }
  const Config camera = study.recipe["camera"];
  const std::string note = fmt::format(
      "Both YOLOv3-tiny networks trained on a shortened schedule: {} epochs at {}x{} pixels, against the "
      "study's 20,000 batches "
      "at 428x428. The images are rendered, and the test images come from other buildings.",
      epochs, camera["width"].integer(), camera["height"].integer());
  summary.text = as_text(table) + "\n" + note;
  summary.sections.push_back({"The detectors", {table, Paragraph{note}}});
  return summary;
}

}  // namespace whimbrel::stairs
