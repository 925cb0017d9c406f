#include "whimbrel/link/camera/video_source.h"

#include <malloc.h>

#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <thread>
#include <utility>

#include "whimbrel/core/error.h"
#include "whimbrel/core/files.h"

namespace whimbrel {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kOpenTimeout_ms = 8000;
constexpr int kReadTimeout_ms = 2000;
constexpr std::chrono::milliseconds kReopenPause(300);
constexpr double kClockDrift = 1e-3;  // The most by which a camera's clock runs slower than ours.

Clock::duration seconds(double time_s) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(time_s));
}

bool is_number(const std::string& name) {
  return !name.empty() && name.find_first_not_of("0123456789") == std::string::npos;
}

bool is_device(const std::string& name) { return is_number(name) || name.starts_with("/dev/"); }

class VideoSource : public FrameSource {
 public:
  VideoSource(const std::string& name, const std::optional<cv::Size>& size)
      : name_(is_number(name) ? "/dev/video" + name : name), size_(size) {
    if (name_.find("://") == std::string::npos && !fs::exists(name_)) {
      throw InputError("there is no camera or video '{}'; name a device, an rtsp:// address or a file",
                       name_);
    }
    if (!open()) {
      throw InputError(
          "cannot open the camera {}; check that it gives video, and that you may read it and no other "
          "program holds it",
          without_credentials(name_));
    }
    reader_ = std::jthread([this](const std::stop_token& stop) { read_until(stop); });
  }

  std::optional<Picture> take() override {
    const std::scoped_lock lock(mutex_);
    return std::exchange(newest_, std::nullopt);
  }

 private:
  bool open() {
    origin_.reset();
    if (is_device(name_)) {
      if (!capture_.open(name_, cv::CAP_V4L2)) return false;
      if (size_) {
        capture_.set(cv::CAP_PROP_FRAME_WIDTH, size_->width);
        capture_.set(cv::CAP_PROP_FRAME_HEIGHT, size_->height);
      }
      return true;
    }
    // Each further decoding thread would hold one more frame back.
    return capture_.open(name_, cv::CAP_FFMPEG,
                         {cv::CAP_PROP_OPEN_TIMEOUT_MSEC, kOpenTimeout_ms, cv::CAP_PROP_READ_TIMEOUT_MSEC,
                          kReadTimeout_ms, cv::CAP_PROP_N_THREADS, 1});
  }

  // When the frame just read would have come, had nothing held it up. A backlog in the network or the decoder
  // then shows as old frames, instead of passing for new ones.
  Clock::time_point due(bool recording) {
    const Clock::time_point now = Clock::now();
    if (!recording && !name_.starts_with("rtsp")) return now;
    const double position_s = capture_.get(cv::CAP_PROP_POS_MSEC) / 1000;
    const Clock::duration position = seconds(position_s * (recording ? 1 : 1 + kClockDrift));
    if (!origin_ || (!recording && now - position < *origin_)) origin_ = now - position;
    return *origin_ + position;
  }

  void read_until(const std::stop_token& stop) {
    const bool recording = is_recording(name_);
    while (!stop.stop_requested()) {
      Picture picture;
      if (read(picture.rgb)) {
        picture.received = due(recording);
        std::unique_lock lock(mutex_);
        never_.wait_until(lock, stop, picture.received, [] { return false; });
        newest_ = std::move(picture);
      } else if (recording) {
        return;
      } else {
        std::this_thread::sleep_for(kReopenPause);
        if (!stop.stop_requested()) open();
      }
    }
  }

  bool read(cv::Mat& rgb) {
    try {
      if (!capture_.read(rgb)) return false;
      if (rgb.channels() == 1) cv::cvtColor(rgb, rgb, cv::COLOR_GRAY2BGR);
      // A row at a time, because converting in place makes a copy of whatever is converted.
      for (int y = 0; y < rgb.rows; ++y) cv::cvtColor(rgb.row(y), rgb.row(y), cv::COLOR_BGR2RGB);
      return true;
    } catch (const cv::Exception&) {
      return false;  // A damaged frame must not end the program in the air.
    }
  }

  std::string name_;
  std::optional<cv::Size> size_;
  cv::VideoCapture capture_;
  std::optional<Clock::time_point> origin_;
  std::mutex mutex_;
  std::condition_variable_any never_;
  std::optional<Picture> newest_;
  std::jthread reader_;
};

}  // namespace

std::unique_ptr<FrameSource> open_video(const std::string& name, const std::optional<cv::Size>& size) {
  setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);  // FFmpeg's own messages would show the password.
  // Left to itself, glibc raises this threshold and then keeps several freed frames for good.
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);
  return std::make_unique<VideoSource>(name, size);
}

bool is_recording(const std::string& name) { return !is_device(name) && fs::is_regular_file(name); }

std::string without_credentials(const std::string& name) {
  const size_t scheme_end = name.find("://");
  const size_t at = name.rfind('@');
  if (scheme_end == std::string::npos || at == std::string::npos || at < scheme_end) return name;
  return name.substr(0, scheme_end + 3) + name.substr(at + 1);
}

}  // namespace whimbrel
