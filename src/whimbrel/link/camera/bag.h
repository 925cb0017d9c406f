#pragma once

// Images as ROS carries them, in messages and in bags.

#include <functional>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>

#include "whimbrel/core/files.h"

namespace whimbrel {

// A sensor_msgs/Image's pixels as RGB, in a buffer of their own. Throws InputError for another encoding than
// the usual ones of colour and grey cameras.
cv::Mat rgb_from_ros(const std::string& encoding, cv::Size size, size_t step, bool big_endian,
                     std::span<const uint8_t> bytes);

// A ROS 1 .bag, or a ROS 2 bag's folder or its .mcap or .db3 file.
bool is_bag(const fs::path& path);

// Calls `look(rgb, time_s, frames_per_s)` for each image of the topic, which may be empty if there is but
// one.
void read_bag(const fs::path& bag, const std::string& topic,
              const std::function<void(cv::Mat&, double, double)>& look);

}  // namespace whimbrel
