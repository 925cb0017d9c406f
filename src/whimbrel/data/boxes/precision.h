#pragma once

// How well detections agree with labels, by COCO's rules.

#include <string>
#include <vector>

#include "whimbrel/core/detection.h"

namespace whimbrel {

// Average precision needs the unsure detections too: ask a model for all above this score.
inline constexpr float kLeastScoreForPrecision = 0.001F;

inline constexpr double kUsualThreshold = 0.25;

// One image. All its boxes are in the same units.
struct JudgedImage {
  std::vector<Detection> truth;
  std::vector<Detection> found;
  std::vector<Detection> crowds;  // Unlabelled groups: what is found there is neither right nor wrong.
};

struct DetectionQuality {
  struct Class {
    int objects = 0;  // A class with none is left out of the mean precisions.
    double ap50 = 0;
    double ap50_95 = 0;
    std::vector<double> precisions;  // At an overlap of 0.5, for recalls of 0, 0.01 ... 1.
  };
  std::vector<Class> classes;
  double map50 = 0;
  double map50_95 = 0;

  // Of all the detections that score at least `threshold`, at an overlap of 0.5.
  double threshold = 0;
  int hits = 0;
  int false_alarms = 0;
  int misses = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
};

DetectionQuality judge_detections(const std::vector<JudgedImage>& images, size_t class_count,
                                  double threshold = kUsualThreshold);

}  // namespace whimbrel
