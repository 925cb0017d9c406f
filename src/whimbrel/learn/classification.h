#pragma once

#include <memory>

#include "whimbrel/data/training_set.h"
#include "whimbrel/learn/lesson.h"
#include "whimbrel/learn/settings.h"

namespace whimbrel {

// Teaches classes, and depth and values if the network has those outputs. It reads the set's images, and
// throws InputError if there are too few.
std::unique_ptr<Lesson> classification_lesson(const TrainingSet& set, const Network& network,
                                              const TrainSettings& settings);

}  // namespace whimbrel
