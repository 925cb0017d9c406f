#pragma once

// The seeing half of `avoid`: its data, its training and its scores. These read the recipe's `camera`,
// `collect`, `network` and `train` keys, and check them before they start.

#include "whimbrel/infer/model.h"
#include "whimbrel/lab/lab.h"

namespace whimbrel::avoid {

// What `collect.samples` asks for: frames with boxes in YOLO form, the study's grey crops, or frames by
// environment.
Summary collect(const Job& job);

// Writes model.onnx in `job.out`: a detector, or a classifier if the data are crops or environments.
Summary train(const Job& job);

// Scores a detector, or a crop classifier that is run on random boxes, on `frames` frames of unseen worlds
// and on the labelled `photos`, if that is not empty. Its JSON holds `generated`, `generated_strictly` (where
// to find a box too small or hidden to be labelled is a false alarm) and perhaps `photos`, each with `map50`,
// `precision`, `recall` and `images`.
Summary score_seeing(const Model& model, uint64_t seed, int frames, const fs::path& photos = {});

}  // namespace whimbrel::avoid
