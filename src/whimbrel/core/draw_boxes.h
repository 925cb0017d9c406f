#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

#include "whimbrel/core/detection.h"

namespace whimbrel {

// Draws a box, given in the picture's pixels, with its name and score, in a colour that the name decides.
void draw_box(cv::Mat& picture, const Box& box, const std::string& name, float score);

// A thin white line.
void draw_outline(cv::Mat& picture, const Box& box);

}  // namespace whimbrel
