#include "whimbrel/cli/commands/onboard/predict_inputs.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/link/camera/bag.h"

namespace whimbrel {
namespace {

// Each frame has memory of its own.
void read_frames(const PredictInput& input, const std::function<void(const cv::Mat&, double)>& take) {
  if (is_bag(input.file)) {
    return read_bag(input.file, input.topic, [&](cv::Mat& rgb, double /*time_s*/, double frames_per_s) {
      take(rgb.clone(), frames_per_s);
    });
  }
  // FFmpeg would take a relative name with a colon for an address.
  cv::VideoCapture video(fs::absolute(input.file).string(), cv::CAP_FFMPEG);
  cv::Mat bgr;
  if (!video.read(bgr))
    throw InputError("{} is neither an image nor a video that can be read", input.file.string());
  do {
    cv::Mat rgb;
    cv::cvtColor(bgr, rgb, cv::COLOR_BGR2RGB);
    take(rgb, video.get(cv::CAP_PROP_FPS));
  } while (video.read(bgr));
}

}  // namespace

std::vector<PredictInput> list_inputs(const std::vector<std::string>& inputs, const std::string& topic) {
  if (!topic.empty() && std::ranges::none_of(inputs, is_bag))
    throw InputError("--topic is for ROS bags; leave it out");
  std::vector<PredictInput> listed;
  for (const std::string& input : inputs) {
    if (!fs::exists(input)) throw InputError("there is no file or folder '{}'", input);
    if (is_bag(input)) {
      listed.push_back({input, fs::canonical(input).filename(), true, topic});
      continue;
    }
    if (!fs::is_directory(input)) {
      listed.push_back(
          {input, fs::path(input).filename(), !has_image_extension(input) && !cv::haveImageReader(input)});
      continue;
    }
    const std::vector<fs::path> found = list_images(input);
    if (found.empty()) throw InputError("there are no images in {}; name each video by itself", input);
    for (const fs::path& image : found) listed.push_back({image, image.lexically_relative(input)});
  }
  return listed;
}

void look_at_images(std::span<const PredictInput> inputs, const std::function<void(size_t, cv::Mat&)>& look) {
  std::vector<std::string> errors(inputs.size());
  tbb::parallel_for(size_t{0}, inputs.size(), [&](size_t i) {
    if (inputs[i].is_video) return;
    cv::Mat rgb;
    try {
      rgb = read_image(inputs[i].file);
    } catch (const InputError& error) {
      errors[i] = error.what();
      return;
    }
    look(i, rgb);
  });
  std::erase(errors, "");
  const size_t count = std::ranges::count(inputs, false, &PredictInput::is_video);
  if (count == 1 && !errors.empty()) throw InputError("{}", errors.front());
  report_skipped(errors, count);
}

void look_at_video(const PredictInput& input, const std::function<void(Clip&)>& look) {
  constexpr size_t kClipPixels = 8'000'000;
  constexpr size_t kClipFrames = 64;
  Clip clip;
  const auto hand_over = [&] {
    look(clip);
    clip.first_frame += clip.rgb.size();
    clip.rgb.clear();
  };
  read_frames(input, [&](const cv::Mat& rgb, double frames_per_s) {
    clip.frames_per_s = frames_per_s;
    clip.rgb.push_back(rgb);
    if (clip.rgb.size() == kClipFrames || clip.rgb.size() * rgb.total() > kClipPixels) hand_over();
  });
  if (!clip.rgb.empty()) hand_over();
}

std::string printable(const std::string& name) {
  const bool plain =
      std::ranges::none_of(name, [](unsigned char letter) { return std::iscntrl(letter) != 0; });
  return plain ? name : fmt::format("{:?}", name);
}

}  // namespace whimbrel
