#pragma once

// The seeing half of `stairs`: its data, its training and the study's comparison of detectors.

#include "whimbrel/lab/lab.h"

namespace whimbrel::stairs {

// Frames in YOLO form, with one class: a box around the steps that are seen of each flight.
Summary collect(const Job& job);

// Writes model.onnx in `job.out`.
Summary train(const Job& job);

// Collects the study's 1,000 images and trains its two detectors on the shortened schedule, which takes about
// three minutes of processor time; all is kept under job.out/detectors, and a second call reuses it.
// `job.count` and `job.epochs` shorten it further. The JSON holds `detectors`: those two, the shipped model
// and a box over the whole frame, each with `name`, `accuracy`, `precision`, `recall`, `f1` and `map50`.
Summary compare_detectors(const Job& job);

}  // namespace whimbrel::stairs
