#pragma once

#include <memory>
#include <opencv2/core/types.hpp>
#include <optional>
#include <string>

#include "whimbrel/link/camera/frame_source.h"

namespace whimbrel {

// A device (0 or /dev/video0), a stream (rtsp://...) or a file, read on a thread of its own so that only the
// newest picture is ever kept. A file plays once, at its own pace; a device or stream that drops is reopened.
// `size` is asked of a device. Throws InputError if the camera cannot be opened.
std::unique_ptr<FrameSource> open_video(const std::string& name, const std::optional<cv::Size>& size = {});

bool is_recording(const std::string& name);

// The name without any user name and password, fit for messages and logs.
std::string without_credentials(const std::string& name);

}  // namespace whimbrel
