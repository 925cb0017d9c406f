#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <set>

#include "whimbrel/cli/subcommand.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/data/layout.h"
#include "whimbrel/flight/log_entries.h"
#include "whimbrel/infer/model.h"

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

class Extract : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("FLIGHT", flights_, "Folders that `fly` wrote");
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
    std::vector<LoggedFlight> logs;
    logs.reserve(flights_.size());
    for (const fs::path flight : flights_)
      logs.push_back(LoggedFlight::read(fs::is_regular_file(flight) ? flight.parent_path() : flight));

    const fs::path finished = fs::weakly_canonical(fs::absolute(out_) / "x").parent_path();
    const fs::path partial = finished.parent_path() / ("." + finished.filename().string() + ".partial");
    fs::remove_all(partial);
    for (const LoggedFlight& log : logs) extract(log, partial);
    if (samples_ == 0) throw InputError("there are no camera frames in these flights' logs");
    fs::rename(partial, finished);
    return {{{"samples", samples_}, {"classes", counts_}},
            fmt::format("{} frames in {}, in folders by the model's own guess.\nMove the wrong ones, then "
                        "fine-tune on them.",
                        samples_, (out_ / kSplitFolders.front()).string())};
  }

 private:
  void extract(const LoggedFlight& log, const fs::path& folder) {
    // Flights may be in folders of the same name, and a frame may be moved to any class.
    std::string name = as_file_name(fs::canonical(log.folder / ".").filename().string());
    while (!names_.insert(name).second) name += "+";
    const Model model(model_name_.empty() ? log.header.value("skill", "") : model_name_);
    const fs::path images = folder / kSplitFolders.front();
    std::optional<double> kept_s;
    for (size_t i = 0; i < log.choices.size(); ++i) {
      const LoggedFlight::Choice& choice = log.choices[i];
      if (choice.classes.empty() || (kept_s && std::abs(choice.time_s - *kept_s) < every_s_ - 0.01)) continue;
      const std::string jpeg = log.jpeg(choice);
      if (jpeg.empty()) continue;
      for (const auto& known : choice.classes) {
        if (counts_.emplace(known.first, 0).second)
          fs::create_directories(images / as_file_name(known.first));
      }
      const std::string& guess =
          std::ranges::max_element(choice.classes, {}, [](auto& c) { return c.second; })->first;
      const std::string stem = fmt::format("{}-{:06}", name, i);
      write_file(images / as_file_name(guess) / (stem + ".jpg"), jpeg, false);
      write_own_depth(model, log.frame(choice), folder / kDepthFolder / (stem + ".png"));
      kept_s = choice.time_s;
      ++counts_[guess];
      ++samples_;
    }
  }

  std::vector<std::string> flights_;
  fs::path out_;
  std::string model_name_;
  double every_s_ = 0.5;
  std::set<std::string> names_;
  std::map<std::string, int> counts_;
  int samples_ = 0;
};

const bool kRegistered =
    register_command<Extract>("extract", "Turn flight logs into a data set to label and fine-tune on",
                              "whimbrel extract runs/shadow --out data/field");

}  // namespace
}  // namespace whimbrel
