#pragma once

#include "whimbrel/data/boxes/dataset.h"
#include "whimbrel/lab/detection/detector.h"

namespace whimbrel {

// Scores on these examples of `classes`, which the summary calls "`split` images". Unreadable ones are left
// out, and their errors are added to `errors` if that is given.
DetectorScore score_examples(const Model& model, const std::vector<std::string>& classes,
                             const std::vector<BoxExample>& examples, const std::string& split,
                             double threshold, std::vector<std::string>* errors = nullptr);

}  // namespace whimbrel
