#pragma once

#include <opencv2/core/mat.hpp>

#include "whimbrel/skills/skill.h"

namespace whimbrel {

// Draws the boxes, time, status, class bars, command and estimated motion over a BGR picture.
void draw_decision(cv::Mat& bgr, const Observation& observation, const Decision& decision, double elapsed_s);

}  // namespace whimbrel
