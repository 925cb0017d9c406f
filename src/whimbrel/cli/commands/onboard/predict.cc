#include <tbb/parallel_for.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/infer/model.h"

namespace whimbrel {
namespace {

struct Answer {
  fs::path file;
  std::optional<int> frame;
  std::vector<float> probabilities;
};

std::vector<Answer> predict_images(const Model& model, const std::vector<fs::path>& files) {
  std::vector<Answer> answers(files.size());
  std::vector<std::string> errors(files.size());
  tbb::parallel_for(size_t{0}, files.size(), [&](size_t i) {
    try {
      answers[i] = {files[i], std::nullopt, model.predict(read_image(files[i])).probabilities};
    } catch (const InputError& error) {
      errors[i] = error.what();
    }
  });
  std::erase(errors, "");
  if (files.size() == 1 && !errors.empty()) throw InputError("{}", errors.front());
  report_skipped(errors, files.size());
  std::erase_if(answers, [](const Answer& answer) { return answer.probabilities.empty(); });
  return answers;
}

std::vector<Answer> predict_video(const Model& model, const fs::path& file) {
  // FFmpeg would take a relative name with a colon for an address.
  cv::VideoCapture video(fs::absolute(file).string(), cv::CAP_FFMPEG);
  std::vector<Answer> answers;
  for (cv::Mat bgr; video.read(bgr);) {
    cv::Mat rgb;
    cv::cvtColor(resize_area(bgr, model.info().input_size), rgb, cv::COLOR_BGR2RGB);
    answers.push_back({file, static_cast<int>(answers.size()), model.predict(rgb).probabilities});
  }
  if (answers.empty()) throw InputError("{} is neither an image nor a video that can be read", file.string());
  return answers;
}

class Predict : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("model", model_, "An ONNX file, or a skill's name for its shipped model");
    arguments.texts("input", inputs_, "Images, folders of images or videos");
    arguments.require("model");
    arguments.require("input");
    arguments.number("--threshold", threshold_, 0, 1, "Name no class unless it is at least this probable");
  }

  Result run() override {
    const Model model(model_);
    model.require(ModelInfo::Kind::kClassifier);
    Result result{.json = nlohmann::ordered_json::array()};
    std::vector<fs::path> images;
    const auto finish_images = [&] {
      add(model.info(), predict_images(model, std::exchange(images, {})), result);
    };
    for (const std::string& input : inputs_) {
      if (!fs::exists(input)) throw InputError("there is no file or folder '{}'", input);
      if (fs::is_directory(input)) {
        const std::vector<fs::path> found = list_images(input);
        if (found.empty()) throw InputError("there are no images in {}; name each video by itself", input);
        images.insert(images.end(), found.begin(), found.end());
      } else if (has_image_extension(input) || cv::haveImageReader(input)) {
        images.emplace_back(input);
      } else {
        finish_images();
        add(model.info(), predict_video(model, input), result);
      }
    }
    finish_images();
    return result;
  }

 private:
  void add(const ModelInfo& info, const std::vector<Answer>& answers, Result& result) const {
    for (const Answer& answer : answers) {
      const int best = Prediction{answer.probabilities}.best_class();
      const bool sure = answer.probabilities[best] >= threshold_;
      nlohmann::ordered_json item = {{"file", answer.file.string()}};
      result.text += (result.text.empty() ? "" : "\n") + answer.file.string();
      if (answer.frame) {
        item["frame"] = *answer.frame;
        result.text += fmt::format(" frame {}", *answer.frame);
      }
      item["class"] = sure ? nlohmann::ordered_json(info.classes[best]) : nullptr;
      result.text += ": " + (sure ? info.classes[best] : "unsure") + " (";
      for (size_t label = 0; label < info.classes.size(); ++label) {
        item["classes"][info.classes[label]] = answer.probabilities[label];
        result.text += fmt::format("{}{} {:.3f}", label == 0 ? "" : ", ", info.classes[label],
                                   answer.probabilities[label]);
      }
      result.text += ")";
      result.json.push_back(std::move(item));
    }
  }

  std::string model_;
  std::vector<std::string> inputs_;
  double threshold_ = 0;
};

const bool kRegistered = register_command<Predict>("predict", "Run a model on images, folders or videos",
                                                   "whimbrel predict altitude photo.jpg --threshold 0.8");

}  // namespace
}  // namespace whimbrel
