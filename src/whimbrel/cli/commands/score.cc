#include "whimbrel/cli/commands/onboard/foreign_options.h"
#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"
#include "whimbrel/lab/detection/detector.h"
#include "whimbrel/lab/supervised.h"
#include "whimbrel/lab/text_table.h"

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
      text += fmt::format("\n  {}: {} of {} right", printable(score.classes[truth]),
                          score.confusion[truth][truth], seen);
  }
  return text;
}

// The images on which two models differ say far more about which is better than their two accuracies do.
void compare(const std::string& model, const Score& score, const Score& first, nlohmann::ordered_json& json,
             Table& table) {
  const auto is_right = [](const Score::Item& item) { return item.truth == item.predicted; };
  std::map<fs::path, bool> first_is_right;
  for (const Score::Item& item : first.items) first_is_right[item.file] = is_right(item);
  int gained = 0;
  int lost = 0;
  for (const Score::Item& item : score.items) {
    if (is_right(item) != first_is_right[item.file]) ++(is_right(item) ? gained : lost);
  }
  json["against_first"] = {{"gained", gained}, {"lost", lost}};
  table.rows.push_back({model, fmt::format("{:.1f}%", 100 * score.accuracy),
                        fmt::format("{:.1f}%", 100 * score.balanced_accuracy),
                        &score == &first ? "" : fmt::format("{} gained, {} lost", gained, lost)});
}

class ScoreModels : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("MODEL", models_, "ONNX files, or skills' names for their shipped models");
    arguments.path("--data", data_,
                   "Class folders, or images with boxes; if they are split, the test split is used");
    arguments.text("--split", split_, "train, val, test or all");
    arguments.text("--classes", classes_, "For a classifier: only the images of these classes, as A,B");
    foreign_.declare(arguments);
    arguments.number("--threshold", threshold_, 0, 1,
                     "The least score that counts in a detector's precision and recall");
    arguments.require("MODEL");
    arguments.require("--data");
  }

  Result run() override {
    Result result;
    Table comparison{.header = {"model", "accuracy", "balanced", "images against the first"}};
    std::vector<Score> scores;
    for (const std::string& model : models_) {
      if (!result.text.empty()) result.text += "\n";
      const std::variant<Classifier, Model> opened = foreign_.open(model);
      if (const Model* detector = std::get_if<Model>(&opened)) {
        if (!classes_.empty())
          throw InputError("--classes is for classifiers, and {} is a detector; leave it out", model);
        Summary summary = score_detector(*detector, data_, split_, threshold_).summary;
        summary.json["model"] = model;
        result.json.push_back(summary.json);
        result.text += fmt::format("{}: {}", model, summary.text);
        continue;
      }
      if (scores.empty()) open_class_folders();
      const Score& score =
          scores.emplace_back(score_split(std::get<Classifier>(opened), dataset_, lower_case(split_)));
      nlohmann::ordered_json json = as_json(model, score);
      json["leaked"] = leaked_;
      if (models_.size() > 1) compare(model, score, scores.front(), json, comparison);
      result.json.push_back(json);
      result.text += as_text(model, score);
    }
    if (scores.size() > 1) result.text += "\n\n" + whimbrel::as_text(comparison);
    return result;
  }

 private:
  void open_class_folders() {
    dataset_ = Dataset::open(data_);
    dataset_.keep_classes(subset_of(dataset_.classes, split_names(classes_)));
    const std::string split = lower_case(split_);
    if (split != "train" && split != "all")
      leaked_ = dataset_.report_leaks({split == "val" ? Split::kVal : Split::kTest});
  }

  ForeignOptions foreign_;
  std::string classes_;
  Dataset dataset_;
  size_t leaked_ = 0;
  std::vector<std::string> models_;
  fs::path data_;
  std::string split_;
  double threshold_ = kUsualThreshold;
};

const bool kRegistered = register_command<ScoreModels>(
    "score", "Score models on labelled images", "whimbrel score altitude runs/mine/model.onnx --data photos");

}  // namespace
}  // namespace whimbrel
