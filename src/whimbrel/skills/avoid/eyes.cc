#include "whimbrel/skills/avoid/eyes.h"

#include <algorithm>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/skills/avoid/random_boxes.h"
#include "whimbrel/skills/contrast.h"

namespace whimbrel::avoid {
namespace {

constexpr double kUsualFov_rad = kPi / 2;
constexpr int kLooksPerChoice = 3;
constexpr size_t kMostDetections = 60;

bool is_detector(const Model& model) { return model.info().kind == ModelInfo::Kind::kDetector; }

}  // namespace

size_t SteadyChoice::update(const std::vector<float>& probabilities) {
  const bool first = smoothed_.empty();
  if (first) smoothed_ = probabilities;
  for (size_t i = 0; i < smoothed_.size(); ++i) smoothed_[i] += 0.25F * (probabilities[i] - smoothed_[i]);
  const size_t best = std::ranges::max_element(smoothed_) - smoothed_.begin();
  if (first || smoothed_[best] > smoothed_[choice_] + 0.25F) choice_ = best;
  return choice_;
}

Eyes::Eyes(const Model& model, const Options& options) : general_(model), options_(options) {
  check(general_);
  if (options.environment != "none") load_set();
}

void Eyes::check(const Model& model) const {
  if (!is_detector(model) && !model.info().find_class("background")) {
    throw InputError("{} finds no objects; give a --model from `train detect` or `learn avoid`",
                     model.path().string());
  }
  for (const std::string& name : options_.classes) {
    if (!model.info().find_class(name)) {
      throw InputError("classes: {} has no class '{}'; {}", model.path().string(), name,
                       suggest(name, model.info().classes));
    }
  }
}

void Eyes::load_set() {
  const auto beside = [&](const std::string& name) {
    return general_.path().parent_path() / fmt::format("{}-{}.onnx", general_.path().stem().string(), name);
  };
  std::vector<std::string> names = {options_.environment};
  if (options_.environment == "auto") {
    if (!fs::exists(beside("environment"))) return;
    classifier_.emplace(beside("environment").string());
    classifier_->require(ModelInfo::Kind::kClassifier);
    names = classifier_->info().classes;
  } else if (fs::exists(beside(options_.environment))) {
    environment_ = options_.environment;
  } else {
    throw InputError("environment: there is no {}; name another, or auto or none",
                     beside(options_.environment).string());
  }
  for (const std::string& name : names) {
    if (fs::exists(beside(name))) check(by_environment_.emplace(name, beside(name).string()).first->second);
  }
}

Pinhole Eyes::lens() const {
  const ModelInfo& info = general_.info();
  const double fov_rad = options_.fov_rad.value_or(info.horizontal_fov_rad.value_or(kUsualFov_rad));
  if (!is_detector(general_)) return {320, 240, fov_rad};  // Its input is a crop.
  if (info.horizontal_fov_rad) return {info.input_size.width, info.input_size.height, fov_rad};
  // One that learned from photos saw them stretched from a camera's usual shape.
  const int width = std::max(info.input_size.width, info.input_size.height * 4 / 3);
  return {width, width * 3 / 4, fov_rad};
}

const Model& Eyes::chosen() const {
  const auto own = by_environment_.find(environment_);
  return own == by_environment_.end() ? general_ : own->second;
}

std::optional<std::vector<Detection>> Eyes::look(const cv::Mat& rgb) {
  // The whole frame is read only once.
  const cv::Mat small = is_detector(general_) ? resize_area(rgb, general_.info().input_size) : rgb;
  if (contrast_of(small, {16, 12}).maxCoeff() < 1.5) return std::nullopt;
  if (classifier_ && looks_++ % kLooksPerChoice == 0)
    environment_ = classifier_->info().classes[choice_.update(classifier_->predict(rgb).probabilities)];
  const Model& model = chosen();
  const cv::Mat& seen = model.info().input_size == small.size() ? small : rgb;
  std::vector<Detection> found = is_detector(model)
                                     ? model.detect(seen, static_cast<float>(options_.min_score))
                                     : detect_by_random_boxes(model, seen, random_);
  for (Detection& detection : found) {
    detection.box = detection.box.scaled(static_cast<float>(rgb.cols) / static_cast<float>(seen.cols),
                                         static_cast<float>(rgb.rows) / static_cast<float>(seen.rows));
  }
  std::erase_if(found, [&](const Detection& detection) {
    const auto is_its_class = [&](const std::string& name) {
      return model.info().find_class(name) == detection.label;
    };
    const bool wanted = options_.classes.empty() || std::ranges::any_of(options_.classes, is_its_class);
    return !wanted || !(detection.box.area() >= 1);
  });
  if (found.size() > kMostDetections) {
    // The largest are the nearest.
    std::ranges::stable_sort(found, std::greater(), [](const Detection& one) { return one.box.area(); });
    found.resize(kMostDetections);
  }
  return found;
}

const std::string& Eyes::name_of(const Detection& detection) const {
  return chosen().info().classes.at(detection.label);
}

std::vector<std::pair<std::string, float>> Eyes::environments() const {
  std::vector<std::pair<std::string, float>> chances;
  for (size_t i = 0; i < choice_.smoothed().size(); ++i) {
    const std::string& name = classifier_->info().classes[i];
    chances.emplace_back(name, choice_.smoothed()[i]);
  }
  return chances;
}

}  // namespace whimbrel::avoid
