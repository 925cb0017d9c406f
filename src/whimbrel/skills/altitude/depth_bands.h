#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

#include "whimbrel/core/frames.h"
#include "whimbrel/core/pinhole.h"

namespace whimbrel::altitude {

// What one frame says along the line of sight of each cell of a grid over the image.
struct DepthBands {
  struct Band {
    float free_m = 0;     // Space is surely free up to this depth.
    float near_m = 1e6F;  // The nearest surface is thought to lie between these two.
    float far_m = 1e6F;   // Of the rest, the frame says nothing.
    float trust = 1;      // In that surface.
    bool sky = false;
  };

  struct View {
    Pinhole lens;
    Quat q_WC;
    cv::Mat_<uint8_t> in_view;              // Cells that are zero say nothing.
    std::optional<double> above_surface_m;  // Over what the rangefinder meets; +infinity if far above it all.
  };

  int columns = 0;
  int rows = 0;
  std::vector<Band> cells;
  bool blind = false;  // The network is only guessing, nearly everywhere: a blank wall, or a covered lens.
  double ground_below_m = 0;  // How far down it puts what is in the lowest rows, of the cells it is sure of.

  // From the network's log depth and the log of its error's scale.
  static DepthBands from_network(const cv::Mat& log_depth, const cv::Mat& log_scale, const View& view,
                                 double caution);
};

}  // namespace whimbrel::altitude
