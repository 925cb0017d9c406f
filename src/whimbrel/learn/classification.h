#pragma once

#include <memory>

#include "whimbrel/data/dataset.h"
#include "whimbrel/learn/lesson.h"
#include "whimbrel/learn/settings.h"

namespace whimbrel {

// Teaches classes, and depth and values if the network has those outputs. It reads the images of `dataset`,
// which came from `folder` and has a validation split. Throws InputError if there are too few.
std::unique_ptr<Lesson> classification_lesson(const Dataset& dataset, const fs::path& folder,
                                              const Network& network, const TrainSettings& settings);

}  // namespace whimbrel
