#pragma once

#include <memory>

#include "whimbrel/infer/model_info.h"
#include "whimbrel/learn/detection/plan.h"
#include "whimbrel/learn/lesson.h"
#include "whimbrel/learn/settings.h"

namespace whimbrel {

// Reads the images. `info.recipe` has the `detect` section.
std::unique_ptr<Lesson> detection_lesson(TrainingBoxes boxes, const ModelInfo& info, const Network& network,
                                         const TrainSettings& settings);

}  // namespace whimbrel
