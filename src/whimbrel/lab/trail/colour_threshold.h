#pragma once

// How far a colour threshold gets in telling where the trail runs: a check that the forests are not too easy.

#include <span>
#include <string>

#include "whimbrel/data/writer.h"

namespace whimbrel::trail {

struct ThresholdScore {
  double accuracy = 0;
  std::string rule;
};

// Pixels of the picture's lower half that pass the threshold are taken for trail, and the class is read from
// their mean column. The measure of colour, the threshold, its sense and the columns that part the classes
// are all the best for these very pictures, so the score flatters the method.
ThresholdScore score_colour_threshold(std::span<const Sample> samples);

}  // namespace whimbrel::trail
