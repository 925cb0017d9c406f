#pragma once

#include "whimbrel/data/boxes/collage.h"
#include "whimbrel/learn/onnx_file.h"

namespace whimbrel {

// A recipe's `detect` section. docs/detection.md lists the keys.
struct DetectSettings {
  static DetectSettings parse(const Config& config);

  int anchor_count = 0;                // None is the default head; any is YOLOv3's.
  std::vector<cv::Size2f> anchors_px;  // Empty if they are still to be fitted to the data.
  int steps = 0;                       // Instead of a number of epochs, unless it is zero.
  std::vector<int> repeats;            // How often an epoch shows the images of each data set.
  double box_weight = 30;
  double calm_share = 0.1;  // The last part of training, with no mosaics and less zoom.
  Collage collage;
};

// The recipe's network, checked to have nothing but maps of boxes as its outputs.
Network detector_network_of(const Config& recipe, cv::Size input, int class_count);

// Makes every slot expect no object, as nearly all will see none. From a model to start from, the last layers
// then take the channels for boxes and for the classes that stay.
void start_heads(const Network& network, const ModelInfo& info, const std::optional<StoredModel>& init,
                 Weights& weights);

// Shapes that stand for those of the boxes, by k-means on their overlap, the smallest first.
std::vector<cv::Size2f> fit_anchors(std::vector<cv::Size2f> shapes, int count);

}  // namespace whimbrel
