#pragma once

#include "whimbrel/lab/lab.h"
#include "whimbrel/learn/detection/lesson.h"

namespace whimbrel {

inline constexpr int kUsualSidePx = 224;

struct FittedRecipe {
  Config recipe;
  std::vector<std::string> choices;  // For the user.
};

bool has_input_size(const Config& recipe);

// Fills in what the job's recipe leaves open: the input size, epochs, anchors and `least_visible`. It also takes
// the lens and credits of collected data.
FittedRecipe fit_recipe(const Job& job, const TrainingBoxes& boxes, const std::vector<DatasetDescription>& descriptions);

}  // namespace whimbrel
