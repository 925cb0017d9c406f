#pragma once

// What a detector's output maps mean. Training and inference both read them here.

#include <cmath>
#include <opencv2/core/types.hpp>
#include <span>
#include <vector>

#include "whimbrel/core/detection.h"
#include "whimbrel/infer/model_info.h"

namespace whimbrel {

inline float sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }

// One output of the network for one image, as [channel][row][column].
struct OutputMap {
  float* values = nullptr;
  cv::Size grid;
};

// Where one box is predicted: a cell of a map and, in YOLO's form, one of that map's anchors. Its channels
// are four for the box, then one for objectness if it has an anchor, then a logit for each class.
struct Slot {
  static constexpr int kBoxChannels = 4;

  float& operator[](int channel) const { return first[static_cast<ptrdiff_t>(channel) * channel_step]; }
  bool has_anchor() const { return !anchor_px.empty(); }

  // With no anchor, each of the box's channels gives one edge's distance from the centre, in cells. It may be
  // as low as -1, for an object so small that it covers no cell's centre.
  float reach(int channel) const { return 3 * growth(channel) - 1; }
  float growth(int channel) const { return std::exp(std::clamp((*this)[channel], -8.F, 8.F)); }

  Box box() const;  // In the input's pixels.

  float* first = nullptr;
  int channel_step = 0;
  cv::Point2f centre_px;
  cv::Size2f cell_px;
  cv::Size2f anchor_px;
};

// The anchors are shared out evenly, the first to the finest map.
std::vector<Slot> slots_of(std::vector<OutputMap> maps, const ModelInfo& info);

// The channels that each of `map_count` maps has.
int detector_channels(size_t class_count, size_t anchor_count, size_t map_count);

// The objects that score at least `min_score`, the best first, each just once, in the pixels of an `image`.
std::vector<Detection> find_objects(std::span<const Slot> slots, const ModelInfo& info, cv::Size image,
                                    float min_score);

}  // namespace whimbrel
