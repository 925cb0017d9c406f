#pragma once

// Training and scoring of image classifiers, with or without a depth head.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "whimbrel/core/findings.h"
#include "whimbrel/data/training_set.h"
#include "whimbrel/infer/classifier.h"
#include "whimbrel/learn/training_job.h"

namespace whimbrel {

struct Job;

struct TrainedModel {
  fs::path model;
  TrainingRecord record;
  std::vector<Section> sections;  // The learning curves.
};

// Checks the job, runs whimbrel-train on as many threads as TBB is allowed, and leaves job.out/model.onnx.
// The same job run again after an interruption resumes from its checkpoint.
// `more_data` is mixed with job.data.
TrainedModel train_supervised(const TrainingJob& job, const std::vector<fs::path>& more_data = {});

// The same on images that are already gathered.
TrainedModel train_on_set(TrainingJob job, const TrainingSet& set);

// The repository of the pretrained weights that the model was built on.
std::optional<std::string> backbone_of(const Model& model);

// What training a detector shares with that.
TrainingJob training_job_of(const Job& job, const std::string& skill);
void make_output_folder(const fs::path& out);
Plot learning_curve(const TrainingRecord& record, const std::string& title, const std::string& unit,
                    double Metrics::* metric);
Section learning_curves(const TrainingRecord& record);

struct Score {
  struct Item {
    fs::path file;
    int truth = 0;  // These two index Score::classes.
    int predicted = 0;
    std::vector<float> probabilities;  // Of Score::classes.
  };

  // The data's classes, then any that only the model has. If the two share just one class, these are that
  // class and the rest, and `note` says so.
  std::vector<std::string> classes;
  std::string note;
  std::string split;  // "train", "val", "test" or "all".
  std::vector<Item> items;
  std::vector<std::vector<int>> confusion;  // [true class][predicted class]
  size_t skipped = 0;
  double accuracy = 0;
  double balanced_accuracy = 0;       // The mean recall of the classes present.
  std::optional<double> depth_error;  // The mean |ln(predicted / true)|, if model and data have depth.
  std::vector<Section> sections;      // The confusion matrix and the worst mistakes.
};

// On the data's test split, or all of it if it has none.
Score score_model(const Model& model, const fs::path& data);

// An empty `split` chooses as above.
Score score_split(const Classifier& model, const Dataset& dataset, std::string split);

}  // namespace whimbrel
