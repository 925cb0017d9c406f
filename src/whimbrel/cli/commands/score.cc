#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/error.h"
#include "whimbrel/lab/detection/detector.h"
#include "whimbrel/lab/supervised.h"

namespace whimbrel {
namespace {

nlohmann::ordered_json as_json(const std::string& model, const Score& score) {
  nlohmann::ordered_json json = {{"model", model},
                                 {"accuracy", score.accuracy},
                                 {"balanced_accuracy", score.balanced_accuracy},
                                 {"split", score.split},
                                 {"samples", score.items.size()},
                                 {"skipped", score.skipped},
                                 {"classes", score.classes},
                                 {"confusion", score.confusion}};
  if (score.depth_error) json["depth_error"] = *score.depth_error;
  if (!score.note.empty()) json["note"] = score.note;
  return json;
}

std::string as_text(const std::string& model, const Score& score) {
  std::string text = fmt::format("{}: accuracy {:.1f}%, balanced {:.1f}%", model, 100 * score.accuracy,
                                 100 * score.balanced_accuracy);
  if (score.depth_error) text += fmt::format(", error of log depth {:.3f}", *score.depth_error);
  text += fmt::format(" on {} {}images, {} skipped", score.items.size(), score.split == "test" ? "test " : "",
                      score.skipped);
  if (!score.note.empty()) text += "\n  " + score.note;
  for (size_t truth = 0; truth < score.classes.size(); ++truth) {
    int seen = 0;
    for (const int count : score.confusion[truth]) seen += count;
    if (seen > 0)
      text +=
          fmt::format("\n  {}: {} of {} right", score.classes[truth], score.confusion[truth][truth], seen);
  }
  return text;
}

class ScoreModels : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("model", models_, "ONNX files, or skills' names for their shipped models");
    arguments.path("--data", data_,
                   "Class folders, or images with boxes; if they are split, the test split is used");
    arguments.text("--split", split_, "For a detector: train, val, test or all");
    arguments.number("--threshold", threshold_, 0, 1,
                     "The least score that counts in a detector's precision and recall");
    arguments.require("model");
    arguments.require("--data");
  }

  Result run() override {
    Result result;
    for (const std::string& model : models_) {
      const Model opened(model);
      if (opened.info().kind == ModelInfo::Kind::kDetector) {
        Summary summary = score_detector(opened, data_, split_, threshold_).summary;
        summary.json["model"] = model;
        result.json.push_back(summary.json);
        result.text += fmt::format("{}{}: {}", result.text.empty() ? "" : "\n", model, summary.text);
        continue;
      }
      if (!split_.empty())
        throw InputError("--split is for detectors; pass the split's own folder as --data");
      const Score score = score_model(opened, data_);
      result.json.push_back(as_json(model, score));
      result.text += (result.text.empty() ? "" : "\n") + as_text(model, score);
    }
    return result;
  }

 private:
  std::vector<std::string> models_;
  fs::path data_;
  std::string split_;
  double threshold_ = kUsualThreshold;
};

const bool kRegistered = register_command<ScoreModels>(
    "score", "Score models on labelled images", "whimbrel score altitude runs/mine/model.onnx --data photos");

}  // namespace
}  // namespace whimbrel
