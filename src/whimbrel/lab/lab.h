#pragma once

// A lab holds all that one skill needs ground truth for: its scenarios, labels, training and scoring.

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/config.h"
#include "whimbrel/core/findings.h"
#include "whimbrel/lab/scenario.h"

namespace whimbrel {

class Journal;

// Gives the RGB image that another simulator's camera sees from a pose. It is called from one thread.
using CameraSource = std::function<cv::Mat(const Pose& X_WC, const Pinhole& lens)>;

using SkillMaker = std::function<std::shared_ptr<Skill>(const Goal&)>;

// What the command line asked for. What is empty comes from the recipe.
struct Job {
  Config recipe;
  uint64_t seed = 0;
  fs::path out;
  bool overwrite = false;

  fs::path data;                    // `collect` writes here; `train` reads.
  std::vector<fs::path> more_data;  // Further data sets to train on.
  std::optional<int> count;         // Samples to collect.
  CameraSource camera_source;       // Collect with this camera, in `scenario.world`, instead of ours.
  std::optional<int> epochs;
  std::string init;            // A model to start from.
  std::string device = "cpu";  // What trains: "cpu" or "cuda".

  std::string model;  // The model to fly: a path, or a skill's name.
  SkillMaker pilot;   // A user's own, which `evaluate` flies instead.
  std::optional<int> flights;
  std::vector<std::string> settings;  // KEY=VALUE changes to the skill's options.
  std::vector<std::string> compare;   // Baselines or other models, flown in the same scenarios.
  std::vector<double> speeds_m_s;     // Also fly the scenarios at each of these.
  ScenarioRequest scenario;           // Its seed and flight number are set for each flight.

  std::shared_ptr<Journal> journal;  // If set, `evaluate` keeps its flights there, and skips those kept.

  std::function<void(const Observation&, const Decision&)> film;  // For one flight of `reproduce`.
};

struct Summary {
  nlohmann::ordered_json json = nlohmann::ordered_json::object();
  std::string text;
  std::vector<Section> sections;
};

class Lab {
 public:
  Lab() = default;
  Lab(const Lab&) = delete;
  Lab& operator=(const Lab&) = delete;
  virtual ~Lab() = default;

  // The same request always gives the same scenario. `needs` are those of the skill that will fly it.
  virtual Scenario scenario(const ScenarioRequest& request, const Needs& needs) const = 0;

  // Whether `train` reads a data set. If not, `collect` is never called.
  virtual bool learns_from_data() const = 0;
  virtual Summary collect(const Job& job) const = 0;

  // Writes model.onnx in `job.out`.
  virtual Summary train(const Job& job) const = 0;

  // Its JSON holds `flights`, `success_rate`, `success_interval` and `collisions`; see evaluation.h.
  virtual Summary evaluate(const Job& job) const = 0;

  // Flies the study's experiments with `job.model`. Its JSON holds `experiments`.
  virtual Summary reproduce(const Job& job) const = 0;
};

// Throws InputError if there is no such skill.
const Lab& find_lab(const std::string& skill);

// "default" is recipes/SKILL.yaml, another NAME is recipes/SKILL-NAME.yaml, and anything else is a file.
Config load_recipe(const std::string& skill, const std::string& recipe);

}  // namespace whimbrel
