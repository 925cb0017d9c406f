#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "whimbrel/cli/commands/onboard/foreign_options.h"
#include "whimbrel/cli/commands/onboard/predict_boxes.h"
#include "whimbrel/cli/commands/onboard/predict_inputs.h"
#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/error.h"

namespace whimbrel {
namespace {

struct Answer {
  fs::path file;
  std::optional<size_t> frame;
  std::vector<float> probabilities;
};

std::vector<Answer> classify(const Classifier& model, const std::vector<PredictInput>& inputs) {
  std::vector<std::vector<float>> of_images(inputs.size());
  look_at_images(inputs, model.info.input_size, [&](size_t i, const Photo& photo) {
    of_images[i] = model.predict(photo.rgb).probabilities;
  });
  std::vector<Answer> answers;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!of_images[i].empty()) answers.push_back({inputs[i].file, std::nullopt, of_images[i]});
    if (!inputs[i].is_video) continue;
    look_at_video(inputs[i], [&](const Clip& clip) {
      const size_t first = answers.size();
      answers.resize(first + clip.rgb.size());
      tbb::parallel_for(size_t{0}, clip.rgb.size(), [&](size_t k) {
        answers[first + k] = {inputs[i].file, clip.first_frame + k, model.predict(clip.rgb[k]).probabilities};
      });
    });
  }
  return answers;
}

// All in their order, or of very many, the most probable.
std::vector<size_t> classes_to_print(const std::vector<float>& probabilities) {
  constexpr size_t kMostInFull = 20;
  constexpr size_t kBestOfMore = 5;
  std::vector<size_t> labels(probabilities.size());
  std::iota(labels.begin(), labels.end(), 0);
  if (labels.size() <= kMostInFull) return labels;
  std::ranges::stable_sort(labels, std::greater(), [&](size_t label) { return probabilities[label]; });
  labels.resize(kBestOfMore);
  return labels;
}

class Predict : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("MODEL", model_, "An ONNX file, or a skill's name for its shipped model");
    arguments.texts("INPUT", inputs_, "Images, folders of images, videos or ROS bags");
    arguments.text("--topic", boxes_.topic, "The topic of a bag's images, if it has several");
    arguments.require("MODEL");
    arguments.require("INPUT");
    arguments.number("--threshold", threshold_, 0, 1,
                     "Name no class unless it is at least this probable; for a detector, 0.25 by default");
    arguments.integer("--decimals", boxes_.decimals, 0, 9,
                      "Round probabilities to this many; by default 3 in text, and not at all in JSON");
    foreign_.declare(arguments);
    arguments.path("--out", boxes_.out, "A folder for copies of the inputs with a detector's boxes drawn on");
    arguments.overwrite(boxes_.overwrite);
  }

  Result run() override {
    const std::variant<Classifier, Model> opened = foreign_.open(model_);
    if (const Model* detector = std::get_if<Model>(&opened)) {
      boxes_.threshold = static_cast<float>(threshold_.value_or(0.25));
      return boxes_.run(*detector, inputs_);
    }
    const auto& model = std::get<Classifier>(opened);
    if (!boxes_.out.empty())
      throw InputError("--out is for a detector's boxes, and {} is a classifier; leave it out", model_);
    Result result{.json = nlohmann::ordered_json::array()};
    add(model.info, classify(model, list_inputs(inputs_, boxes_.topic)), result);
    return result;
  }

 private:
  void add(const ModelInfo& info, const std::vector<Answer>& answers, Result& result) const {
    for (const Answer& answer : answers) {
      const int best = Prediction{answer.probabilities}.best_class();
      const bool sure = answer.probabilities[best] >= threshold_.value_or(0);
      nlohmann::ordered_json item = {{"file", answer.file.string()}};
      result.text += (result.text.empty() ? "" : "\n") + in_one_line(answer.file.string());
      if (answer.frame) {
        item["frame"] = *answer.frame;
        result.text += fmt::format(" frame {}", *answer.frame);
      }
      item["class"] = sure ? nlohmann::ordered_json(info.classes[best]) : nullptr;
      result.text += ": " + (sure ? in_one_line(info.classes[best]) : "unsure") + " (";
      for (size_t label = 0; label < info.classes.size(); ++label)
        item["classes"][info.classes[label]] = rounded(answer.probabilities[label], boxes_.decimals);
      for (const size_t label : classes_to_print(answer.probabilities)) {
        result.text += fmt::format("{}{} {:.{}f}", result.text.ends_with('(') ? "" : ", ",
                                   in_one_line(info.classes[label]), answer.probabilities[label],
                                   boxes_.decimals.value_or(kTextDecimals));
      }
      result.text += ")";
      result.json.push_back(std::move(item));
    }
  }

  std::string model_;
  std::vector<std::string> inputs_;
  std::optional<double> threshold_;
  BoxPrediction boxes_;
  ForeignOptions foreign_;
};

const bool kRegistered = register_command<Predict>("predict", "Run a model on images, folders or videos",
                                                   "whimbrel predict altitude photo.jpg --threshold 0.8");

}  // namespace
}  // namespace whimbrel
