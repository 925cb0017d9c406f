#pragma once

// What the skills that learn from images share.

#include <functional>

#include "whimbrel/data/writer.h"
#include "whimbrel/lab/lab.h"
#include "whimbrel/sim/camera.h"

namespace whimbrel {

// A camera with flaws of its own, as no two real ones are alike.
CameraOptions draw_camera(const Pinhole& lens, Random random);

// Has `fill` give the kind and the `wanted` samples of each world that `job.data` lacks, on all threads and
// ranks, and returns the number of samples in the finished set. Of each ten worlds, one validates and one
// tests.
size_t collect_worlds(const Job& job, DatasetDescription description, int count, int per_world,
                      const std::function<void(SampleGroup& group, int wanted)>& fill);

// So that a slip in the last section does not show only after the first has run for an hour.
void check_classifier_recipe(const Config& recipe, int class_count);

// Trains on `job.data`, and scores the model on its test split.
Summary train_and_score_classifier(const Job& job, const std::string& skill);

}  // namespace whimbrel
