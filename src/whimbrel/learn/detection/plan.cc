

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "whimbrel/infer/model.h"
#include "whimbrel/learn/detection/plan.h"
#include "whimbrel/learn/detection/settings.h"
#include "whimbrel/learn/settings.h"

namespace whimbrel {
namespace {

using Json = nlohmann::json;

constexpr int kUsualSidePx = 224;
constexpr int kSideStepPx = 32;
constexpr double kMostSidePx = 640;
constexpr double kLeastObjectPx = 12;  // For three quarters of the objects.
constexpr double kEpochsOfOneImage = 3000;
constexpr float kEdgeShare = 0.005F;

// As small as the objects allow, and of the images' shape.
cv::Size choose_input(const std::vector<Box>& objects, cv::Size2d image) {
  std::vector<float> areas(objects.size());
  std::ranges::transform(objects, areas.begin(), &Box::area);
  std::ranges::sort(areas);
  const double most = std::clamp<double>(std::sqrt(image.area()), 2 * kSideStepPx, kMostSidePx);
  const double side =
      std::min(most, std::max<double>(kUsualSidePx, kLeastObjectPx / std::sqrt(areas[areas.size() / 4])));
  const double widening = std::sqrt(std::clamp(image.aspectRatio(), 0.25, 4.0));
  const auto rounded = [](double px) { return kSideStepPx * std::max(1, cvRound(px / kSideStepPx)); };
  return {rounded(side * widening), rounded(side / widening)};
}

// Some people label what the frame cuts off, and some do not. If they do not, it is not for our crops to
// teach it.
bool labels_cut_objects(const std::vector<Box>& objects) {
  const auto cut = std::ranges::count_if(objects, [](const Box& box) {
    return std::min({box.left, box.top, 1 - box.right, 1 - box.bottom}) < kEdgeShare;
  });
  return 10 * cut >= std::ssize(objects);
}

// The work grows with the square root of the data.
int choose_epochs(double images, int steps, int batch_size) {
  const double epochs =
      steps > 0 ? steps / std::ceil(images / batch_size) : kEpochsOfOneImage / std::sqrt(images);
  return std::clamp(cvRound(epochs), 1, 100'000);
}

std::vector<cv::Size2f> choose_anchors(const std::vector<Box>& objects, cv::Size2f input, int count) {
  std::vector<cv::Size2f> shapes(objects.size());
  std::ranges::transform(objects, shapes.begin(), [&](const Box& box) {
    return cv::Size2f(std::max(1.F, box.width() * input.width), std::max(1.F, box.height() * input.height));
  });
  return fit_anchors(shapes, count);
}

bool has_input_size(const Config& recipe) { return recipe["camera"]["width"] || recipe["camera"]["height"]; }

}  // namespace

void check_detector_recipe(const Config& recipe, int class_count) {
  for (const char* key : {"zoom", "aspect", "shift", "rotate_deg"}) {
    if (const Config move = recipe["train"]["augment"][key])
      move.fail("this is for classifiers; use `zoom`, `stretch` and `turn_deg` in the `detect` section");
  }
  TrainSettings::parse(recipe["train"]);
  detector_network_of(recipe,
                      has_input_size(recipe) ? input_size_of(recipe) : cv::Size(kUsualSidePx, kUsualSidePx),
                      class_count);
}

DetectorPlan DetectorPlan::make(const TrainingJob& job, const std::vector<fs::path>& more_data) {
  check_detector_recipe(job.recipe, 1);
  const Config& recipe = job.recipe;
  const DetectSettings settings = DetectSettings::parse(recipe["detect"]);
  std::vector<fs::path> paths = {job.data};
  paths.insert(paths.end(), more_data.begin(), more_data.end());
  DetectorPlan fitted{TrainingBoxes::gather(paths, settings.repeats)};
  const TrainingBoxes& boxes = fitted.boxes;
  std::vector<Box> objects;
  for (const BoxExample& example : boxes.train)
    std::ranges::transform(example.objects, std::back_inserter(objects), &Detection::box);

  Json changes;
  if (boxes.horizontal_fov_rad > 0) changes["camera"]["fov_deg"] = degrees(boxes.horizontal_fov_rad);
  cv::Size input = has_input_size(recipe)
                       ? input_size_of(recipe)
                       : choose_input(objects, cv::Size2d(boxes.image_width, boxes.image_height));
  std::vector<cv::Size2f> anchors = settings.anchors_px;
  if (!job.init.empty()) {
    const Model start(job.init);
    start.require(ModelInfo::Kind::kDetector);
    input = start.info().input_size;
    anchors = start.info().anchors_px;
  } else {
    if (!has_input_size(recipe))
      fitted.choices.push_back(fmt::format("an input of {}x{}", input.width, input.height));
    if (anchors.empty() && settings.anchor_count > 0) {
      anchors = choose_anchors(objects, input, settings.anchor_count);
      fitted.choices.push_back(fmt::format("{} anchors", anchors.size()));
    }
  }
  changes["camera"]["width"] = input.width;
  changes["camera"]["height"] = input.height;
  changes["detect"]["anchors"] = Json::array();
  for (const cv::Size2f& anchor : anchors)
    changes["detect"]["anchors"].push_back(
        {std::round(10.0 * anchor.width) / 10, std::round(10.0 * anchor.height) / 10});
  if (!job.epochs && !recipe["train"]["epochs"]) {
    const int epochs = choose_epochs(std::accumulate(boxes.repeats.begin(), boxes.repeats.end(), 0.0),
                                     settings.steps, TrainSettings::parse(recipe["train"]).batch_size);
    changes["train"]["epochs"] = epochs;
    fitted.choices.push_back(fmt::format("{} epochs", epochs));
  }
  if (!recipe["detect"]["least_visible"] && !labels_cut_objects(objects)) {
    changes["detect"]["least_visible"] = 0.9;
    fitted.choices.emplace_back("objects that a crop cuts are not taught, since few labels touch an edge");
  }
  fitted.recipe = recipe.changed_by(Config::parse(changes.dump(), "the recipe"));
  if (job.init.empty()) check_detector_recipe(fitted.recipe, static_cast<int>(boxes.classes.size()));
  return fitted;
}

}  // namespace whimbrel
