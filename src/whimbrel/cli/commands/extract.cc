#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <set>

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/data/layout.h"
#include "whimbrel/flight/log_entries.h"
#include "whimbrel/infer/model.h"
#include "whimbrel/link/camera/bag.h"
#include "whimbrel/skills/registry.h"

namespace whimbrel {
namespace {

// A class's name comes from a log, and must not lead out of the data set's folder.
std::string as_file_name(std::string name) {
  std::ranges::replace(name, '/', '_');
  return name.empty() || name.starts_with('.') ? "_" + name : name;
}

// A real flight has no true depth. Fine-tuning on the model's own keeps its depth output as it was, which
// would otherwise be lost as the layers below it change.
void write_own_depth(const Model& model, const cv::Mat& rgb, const fs::path& file) {
  if (rgb.empty() || !model.has_output("depth")) return;
  cv::Mat depth_m;
  cv::exp(model.predict(rgb).maps.at("depth").front(), depth_m);
  write_image(file, encode_depth(depth_m), false);
}

// In a mission, each skill has its own view and classes. A model of no skill takes every leg's frames.
bool is_another_skills(const LoggedFlight& log, const LoggedFlight::Choice& choice, const Model& model) {
  const std::string& skill = model.info().skill;
  if (!log.header.contains("legs") || std::ranges::count(skill_names(), skill) == 0) return false;
  const auto& legs = log.header["legs"];
  return choice.leg < 1 || choice.leg > std::ssize(legs) || legs[choice.leg - 1].value("skill", "") != skill;
}

class Extract : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("FLIGHT", flights_, "Folders that `fly` wrote, or ROS bags");
    arguments.text("--topic", topic_, "The topic of a bag's images, if it has several");
    arguments.path("--out", out_, "A new folder for the data set");
    arguments.number("--every", every_s_, 0, 3600, "Seconds between the frames that are kept");
    arguments.text("--model", model_name_, "The model to be fine-tuned; by default the skill's shipped one");
    arguments.require("FLIGHT");
    arguments.require("--out");
  }

  Result run() override {
    // There is no --overwrite: the folder may hold hours of someone's sorting.
    if (fs::exists(out_) && !(fs::is_directory(out_) && fs::is_empty(out_))) {
      throw InputError("{} exists already; choose another --out", out_.string());
    }
    const fs::path finished = fs::weakly_canonical(fs::absolute(out_) / "x").parent_path();
    const fs::path partial = finished.parent_path() / ("." + finished.filename().string() + ".partial");
    fs::remove_all(partial);
    try {
      for (const fs::path flight : flights_) {
        is_bag(flight)
            ? extract_bag(flight, partial)
            : extract(LoggedFlight::read(fs::is_regular_file(flight) ? flight.parent_path() : flight),
                      partial);
      }
    } catch (const std::exception&) {
      fs::remove_all(partial);
      throw;
    }
    if (samples_ == 0) throw InputError("there are no camera frames in these flights' logs");
    fs::rename(partial, finished);
    if (counts_.empty())
      return {{{"samples", samples_}},
              fmt::format("{} frames in {}, to be labelled", samples_, (out_ / "images").string())};
    return {{{"samples", samples_}, {"classes", counts_}},
            fmt::format("{} frames in {}, in folders by the model's own guess.\nMove the wrong ones, then "
                        "fine-tune on them.",
                        samples_, (out_ / kSplitFolders.front()).string())};
  }

 private:
  using Classes = std::vector<std::pair<std::string, float>>;

  // Flights may be in folders of the same name, and a frame may be moved to any class.
  std::string unique_name(const fs::path& flight) {
    std::string name = as_file_name(fs::canonical(flight).filename().string());
    while (!names_.insert(name).second) name += "+";
    return name;
  }

  bool is_due(double time_s, const std::optional<double>& kept_s) const {
    return !kept_s || std::abs(time_s - *kept_s) >= every_s_ - 0.01;
  }

  // Counts a frame, and returns the folder of its likeliest class.
  fs::path file_under(const Classes& classes, const fs::path& folder) {
    ++samples_;
    if (classes.empty()) return folder / "images";
    const fs::path images = folder / kSplitFolders.front();
    for (const auto& known : classes) {
      if (counts_.emplace(known.first, 0).second) fs::create_directories(images / as_file_name(known.first));
    }
    const std::string& guess = std::ranges::max_element(classes, {}, [](auto& c) { return c.second; })->first;
    ++counts_[guess];
    return images / as_file_name(guess);
  }

  void extract(const LoggedFlight& log, const fs::path& folder) {
    const std::string name = unique_name(log.folder / ".");
    if (log.header.contains("legs") && model_name_.empty()) {
      throw InputError(
          "{} is a mission's flight; say which skill's frames to take with --model, such as --model altitude",
          log.folder.string());
    }
    const Model model(model_name_.empty() ? log.header.value("skill", "") : model_name_);
    std::optional<double> kept_s;
    for (size_t i = 0; i < log.choices.size(); ++i) {
      const LoggedFlight::Choice& choice = log.choices[i];
      const bool detects = model.info().kind == ModelInfo::Kind::kDetector;
      if ((choice.classes.empty() && !detects) || is_another_skills(log, choice, model) ||
          !is_due(choice.time_s, kept_s))
        continue;
      const std::string jpeg = log.jpeg(choice);
      if (jpeg.empty()) continue;
      const std::string stem = fmt::format("{}-{:06}", name, i);
      write_file(file_under(detects ? Classes() : choice.classes, folder) / (stem + ".jpg"), jpeg, false);
      write_own_depth(model, log.frame(choice), folder / kDepthFolder / (stem + ".png"));
      kept_s = choice.time_s;
    }
  }

  void extract_bag(const fs::path& bag, const fs::path& folder) {
    const std::string name = unique_name(bag);
    const std::optional<Model> model = model_name_.empty() ? std::nullopt : std::optional(Model(model_name_));
    std::optional<double> kept_s;
    size_t number = 0;
    read_bag(bag, topic_, [&](cv::Mat& picture, double time_s, double /*frames_per_s*/) {
      const std::string stem = fmt::format("{}-{:06}", name, number++);
      if (!is_due(time_s, kept_s)) return;
      kept_s = time_s;
      Classes classes;
      if (model) {
        for (const float probability : model->predict(picture).probabilities)
          classes.emplace_back(model->info().classes[classes.size()], probability);
        write_own_depth(*model, picture, folder / kDepthFolder / (stem + ".png"));
      }
      cv::cvtColor(picture, picture, cv::COLOR_RGB2BGR);
      write_image(file_under(classes, folder) / (stem + ".jpg"), picture, false);
    });
  }

  std::string topic_;
  std::vector<std::string> flights_;
  fs::path out_;
  std::string model_name_;
  double every_s_ = 0.5;
  std::set<std::string> names_;
  std::map<std::string, int> counts_;
  int samples_ = 0;
};

const bool kRegistered = register_command<Extract>(
    "extract", "Turn flight logs or ROS bags into a data set to label and fine-tune on",
    "whimbrel extract runs/shadow --out data/field");

}  // namespace
}  // namespace whimbrel
