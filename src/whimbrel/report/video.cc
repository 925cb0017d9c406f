#include "whimbrel/report/video.h"

#include <tbb/concurrent_queue.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/report/film.h"
#include "whimbrel/report/overlay.h"

namespace whimbrel {
namespace {

constexpr double kFramesPerS = 20;
constexpr double kLongestPauseS = 10;  // So that a jump of the clock does not fill the disk.
constexpr int kMostWaiting = 32;
constexpr int kShortSidePx = 480;

// Encoders want even sides.
cv::Size film_size(const cv::Mat& rgb) {
  const double scale = 0.5 * kShortSidePx / std::min(rgb.cols, rgb.rows);
  return {2 * cvRound(rgb.cols * scale), 2 * cvRound(rgb.rows * scale)};
}

}  // namespace

class FlightVideo::Encoder {
 public:
  Encoder(const fs::path& file, bool lockstep) : film_(file, kFramesPerS), lockstep_(lockstep) {
    moments_.set_capacity(kMostWaiting);
    failure_ = std::async(std::launch::async, [this] { return encode_all(); });
  }

  bool running() const { return failure_.valid(); }

  void add(const Observation& observation, const Decision& decision) {
    if (lockstep_) {
      moments_.push(Moment{observation, decision});
    } else {
      moments_.try_push(Moment{observation, decision});
    }
  }

  bool finish() {
    if (!running()) return film_.frames() > 0;
    moments_.push(std::nullopt);
    if (const std::string failure = failure_.get(); !failure.empty()) throw JobError("{}", failure);
    return film_.frames() > 0;
  }

 private:
  struct Moment {
    Observation observation;
    Decision decision;
  };

  // Returns what went wrong, if anything. It empties the queue even then, so that nobody waits for ever.
  std::string encode_all() {
    std::string failure;
    std::optional<Moment> moment;
    do {
      moments_.pop(moment);
      try {
        if (failure.empty()) moment ? show(*moment) : close();
      } catch (const std::exception& error) {
        failure = error.what();
      }
    } while (moment);
    return failure;
  }

  void open(const Observation& first) {
    picture_.create(film_size(first.frame->rgb), CV_8UC3);
    start_s_ = latest_s_ = first.time_s;
  }

  // The last picture stays up until this one's time.
  void show(const Moment& moment) {
    const Observation& observation = moment.observation;
    if (picture_.empty()) open(observation);
    film_s_ += std::clamp(observation.time_s - latest_s_, 0.0, kLongestPauseS);
    latest_s_ = observation.time_s;
    while (film_.frames() < std::lround(film_s_ * kFramesPerS)) film_.add(picture_);
    cv::resize(observation.frame->rgb, picture_, picture_.size());
    cv::cvtColor(picture_, picture_, cv::COLOR_RGB2BGR);
    draw_decision(picture_, observation, moment.decision, latest_s_ - start_s_);
  }

  void close() {
    if (picture_.empty()) return;
    film_.add(picture_);
    film_.finish();
  }

  Film film_;
  bool lockstep_;
  // An empty one ends the film. oneTBB's own allocator would hide from the sanitizers that memory is reused.
  tbb::concurrent_bounded_queue<std::optional<Moment>, std::allocator<std::optional<Moment>>> moments_;
  cv::Mat picture_;
  double start_s_ = 0;
  double latest_s_ = 0;
  double film_s_ = 0;
  std::future<std::string> failure_;
};

FlightVideo::FlightVideo(const fs::path& file, bool lockstep)
    : encoder_(std::make_unique<Encoder>(file, lockstep)) {}

FlightVideo::~FlightVideo() {
  try {
    encoder_->finish();
  } catch (const JobError& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
}

void FlightVideo::add(const Observation& observation, const Decision& decision) {
  const bool seen = observation.frame && !observation.frame->rgb.empty() && std::isfinite(observation.time_s);
  if (seen && encoder_->running()) encoder_->add(observation, decision);
}

bool FlightVideo::finish() { return encoder_->finish(); }

}  // namespace whimbrel
