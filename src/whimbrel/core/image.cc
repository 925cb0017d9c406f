#include "whimbrel/core/image.h"

#include <algorithm>
#include <array>
#include <opencv2/imgcodecs.hpp>
#include <utility>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image_bytes.h"
#include "whimbrel/core/progress.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

constexpr int64_t kMostPixels = 250'000'000;

// OpenCV has no call that reads only a header, but between the header and the pixels it asks for their
// memory. So this is the allocator of every matrix, and it refuses too large a one to a thread that is
// decoding.
class PixelLimit : public cv::MatAllocator {
 public:
  PixelLimit() { cv::Mat::setDefaultAllocator(this); }
  ~PixelLimit() override { cv::Mat::setDefaultAllocator(usual_); }

  cv::UMatData* allocate(int dimensions, const int* sizes, int type, void* data, size_t* step,
                         cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    if (decoding && dimensions == 2 && int64_t{sizes[0]} * sizes[1] > kMostPixels) {
      refused = {sizes[1], sizes[0]};
      CV_Error(cv::Error::StsNoMem, "too many pixels");
    }
    return usual_->allocate(dimensions, sizes, type, data, step, access, usage);
  }
  bool allocate(cv::UMatData* data, cv::AccessFlag access, cv::UMatUsageFlags usage) const override {
    return usual_->allocate(data, access, usage);
  }
  void deallocate(cv::UMatData* data) const override { usual_->deallocate(data); }

  static inline thread_local bool decoding = false;
  static inline thread_local cv::Size refused;

 private:
  cv::MatAllocator* usual_ = cv::Mat::getDefaultAllocator();
};

const PixelLimit kPixelLimit;

}  // namespace

bool has_image_extension(const fs::path& path) {
  static constexpr std::array kExtensions = {".jpg", ".jpeg", ".jpe",  ".jfif", ".png",
                                             ".bmp", ".pgm",  ".ppm",  ".pbm",  ".pnm",
                                             ".tif", ".tiff", ".webp", ".avif", ".gif"};
  return std::ranges::find(kExtensions, lower_case(path.extension().string())) != kExtensions.end();
}

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.starts_with('.') || name == "__MACOSX" || name == "__pycache__" || name == "@eaDir";
}

std::vector<fs::path> list_files(const fs::path& folder) {
  std::vector<fs::path> files;
  try {
    fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink);
    for (; entry != fs::recursive_directory_iterator(); ++entry) {
      if (is_hidden(entry->path())) {
        entry.disable_recursion_pending();
      } else if (!entry->is_directory()) {
        files.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError("cannot list the images in {}: {}",
                     (error.path1().empty() ? folder : error.path1()).string(), error.code().message());
  }
  std::ranges::sort(files, {}, [](const fs::path& path) -> const std::string& { return path.native(); });
  return files;
}

std::vector<fs::path> list_images(const fs::path& folder) {
  std::vector<fs::path> images = list_files(folder);
  std::erase_if(images, [](const fs::path& file) { return !has_image_extension(file); });
  return images;
}

cv::Mat decode_image_bytes(std::string_view bytes, const std::string& name, int opencv_flags) {
  if (bytes.empty()) throw InputError("{} is empty", name);
  cv::Mat image;
  std::string reason;
  PixelLimit::decoding = true;
  try {
    image = cv::imdecode(
        cv::_InputArray(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size())),
        opencv_flags);
  } catch (const cv::Exception& error) {
    reason = error.err;
  }
  PixelLimit::decoding = false;
  if (const cv::Size size = std::exchange(PixelLimit::refused, {}); !size.empty()) {
    throw InputError("{} is {}x{}, more than the {} million pixels that an image may have; shrink it", name,
                     size.width, size.height, kMostPixels / 1'000'000);
  }
  if (!reason.empty()) throw InputError("{} is damaged or too large: {}", name, reason);
  if (image.empty()) throw InputError("{} is cut short, damaged or not an image", name);
  return image;
}

cv::Mat decode_image(const fs::path& path, int opencv_flags) {
  return decode_image_bytes(read_file(path), path.string(), opencv_flags);
}

cv::Mat read_image(const fs::path& path) { return decode_image(path, cv::IMREAD_COLOR_RGB); }

void report_skipped(const std::vector<std::string>& errors, size_t file_count) {
  if (errors.empty()) return;
  if (errors.size() == file_count || (errors.size() > 5 && errors.size() > file_count / 5)) {
    throw InputError("{} of {} images cannot be read; repair or remove them. The first: {}", errors.size(),
                     file_count, errors.front());
  }
  for (const std::string& error : errors) log_warning("skipped: " + error);
}

void write_image(const fs::path& path, const cv::Mat& image, bool durable, const std::vector<int>& options) {
  std::vector<uint8_t> bytes;
  if (!cv::imencode(path.extension().string(), image, bytes, options))
    throw InputError("{}: that format cannot hold this image; end the name in .png", path.string());
  write_file(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}, durable);
}

}  // namespace whimbrel
