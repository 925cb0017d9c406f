#include "whimbrel/cli/commands/onboard/predict_inputs.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/image_bytes.h"
#include "whimbrel/core/text.h"
#include "whimbrel/link/camera/bag.h"

namespace whimbrel {
namespace {

// From the header of its frame. Empty if it is no JPEG.
cv::Size jpeg_size(std::string_view bytes) {
  if (!bytes.starts_with("\xff\xd8")) return {};
  const auto word = [&](size_t at) {
    return static_cast<uint8_t>(bytes[at]) << 8 | static_cast<uint8_t>(bytes[at + 1]);
  };
  for (size_t at = 2; at + 9 <= bytes.size() && word(at) >= 0xFFC0; at += 2 + word(at + 2)) {
    if (word(at) <= 0xFFC2) return {word(at + 7), word(at + 5)};
  }
  return {};
}

Photo read_photo(const fs::path& file, std::optional<cv::Size> input) {
  const std::string bytes = read_file(file);
  cv::Size full = jpeg_size(bytes);
  const double megapixels = 1e-6 * full.width * full.height;
  // Past these, the saving is small, or the limit on an image's size must see it whole.
  const bool may_shrink = input && megapixels > 2 && megapixels < 200;
  for (const auto& [factor, flag] : {std::pair(8, cv::IMREAD_REDUCED_GRAYSCALE_8),
                                     {4, cv::IMREAD_REDUCED_GRAYSCALE_4},
                                     {2, cv::IMREAD_REDUCED_GRAYSCALE_2}}) {
    if (!may_shrink || std::min(full.width, full.height) < 2 * factor * std::max(input->width, input->height))
      continue;
    const cv::Mat rgb = decode_image_bytes(bytes, file.string(), flag | cv::IMREAD_COLOR_RGB);
    if (rgb.cols != (full.width + factor - 1) / factor)
      std::swap(full.width, full.height);  // Turned by EXIF.
    return {rgb, full};
  }
  const cv::Mat rgb = decode_image_bytes(bytes, file.string(), cv::IMREAD_COLOR_RGB);
  return {rgb, rgb.size()};
}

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

void look_at_images(std::span<const PredictInput> inputs, std::optional<cv::Size> input,
                    const std::function<void(size_t, Photo&)>& look) {
  std::vector<std::string> errors(inputs.size());
  tbb::parallel_for(size_t{0}, inputs.size(), [&](size_t i) {
    if (inputs[i].is_video) return;
    Photo photo;
    try {
      photo = read_photo(inputs[i].file, input);
    } catch (const InputError& error) {
      errors[i] = error.what();
      return;
    }
    look(i, photo);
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

std::string in_one_line(const std::string& name) {
  std::string text = printable(name);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace whimbrel
