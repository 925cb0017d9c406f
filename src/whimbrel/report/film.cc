#include "whimbrel/report/film.h"

#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

int codec_for(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".mp4") return cv::VideoWriter::fourcc('a', 'v', 'c', '1');
  if (extension == ".avi") return cv::VideoWriter::fourcc('M', 'J', 'P', 'G');
  throw InputError("{}: a video's name must end in .mp4 or .avi", file.string());
}

}  // namespace

Film::Film(const fs::path& file, double frames_per_s)
    : file_(file),
      // Absolute, so that FFmpeg takes no part of the name for a protocol.
      partial_(fs::absolute(file).replace_filename(".partial." + file.filename().string())),
      codec_(codec_for(file)),
      frames_per_s_(frames_per_s) {}

Film::~Film() {
  std::error_code ignored;
  fs::remove(partial_, ignored);
}

void Film::add(const cv::Mat& bgr) {
  if (frames_ == 0) {
    std::error_code shown_below;
    fs::create_directories(partial_.parent_path(), shown_below);
    if (!writer_.open(partial_.string(), cv::CAP_FFMPEG, codec_, frames_per_s_, bgr.size()))
      throw JobError(
          "cannot write {}: the encoder could not open it; check that its folder can be written to",
          file_.string());
  }
  writer_.write(bgr);
  ++frames_;
}

void Film::finish() {
  writer_.release();
  // The writer keeps quiet about a full disk.
  if (cv::VideoCapture(partial_.string(), cv::CAP_FFMPEG).get(cv::CAP_PROP_FRAME_COUNT) !=
      static_cast<double>(frames_))
    throw JobError("cannot write {}: it was cut short; check that the disk has room", file_.string());
  fs::rename(partial_, file_);
}

}  // namespace whimbrel
