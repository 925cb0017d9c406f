#pragma once

#include <functional>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "whimbrel/core/files.h"

namespace whimbrel {

struct PredictInput {
  fs::path file;
  fs::path name;          // Its path below the folder that was named, or else its file name.
  bool is_video = false;  // Or a ROS bag.
  std::string topic;      // Of a bag, if the user named one.
};

// The images and videos that `predict` was given, with folders replaced by their images.
std::vector<PredictInput> list_inputs(const std::vector<std::string>& inputs, const std::string& topic);

struct Photo {
  cv::Mat rgb;
  cv::Size full;  // The file's own size.
};

// Calls `look(index, photo)` for each input that is an image, on all threads. Unreadable ones are reported.
// A large JPEG is decoded at a fraction of its size, if that leaves twice what a model's `input` needs.
void look_at_images(std::span<const PredictInput> inputs, std::optional<cv::Size> input,
                    const std::function<void(size_t, Photo&)>& look);

// Consecutive frames of a video, which a model can look at on all threads.
struct Clip {
  size_t first_frame = 0;
  double frames_per_s = 0;
  std::vector<cv::Mat> rgb;
};

// Calls `look` for each clip, in order.
void look_at_video(const PredictInput& input, const std::function<void(Clip&)>& look);

// A name as it may be printed: it can neither start a line nor steer the terminal.
std::string in_one_line(const std::string& name);

}  // namespace whimbrel
