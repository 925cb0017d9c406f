#pragma once

// Training and scoring of object detectors. docs/detection.md describes their recipes and data.

#include "whimbrel/data/boxes/precision.h"
#include "whimbrel/lab/lab.h"
#include "whimbrel/lab/supervised.h"
#include "whimbrel/learn/detection/plan.h"

namespace whimbrel {

// Trains the recipe's `network` by its `camera`, `train` and `detect` sections on `job.data` and
// `job.more_data`, and writes job.out/model.onnx, which names `skill`. The same job run again after an
// interruption resumes. The JSON holds `samples`, `skipped` and the validation data's `map50`.
Summary train_detector(const Job& job, const std::string& skill);

struct DetectorScore {
  DetectionQuality quality;
  std::vector<std::string> classes;  // Those of `quality`.
  Summary summary;                   // The figures; precision against recall; the worst images.
};

// Scores on the data's test split, or on all of it if it has none. `split` may name "train", "val", "test"
// or "all" instead. For detections held in memory, see judge_detections.
DetectorScore score_detector(const Model& model, const fs::path& data, const std::string& split = "",
                             double threshold = kUsualThreshold);

}  // namespace whimbrel
