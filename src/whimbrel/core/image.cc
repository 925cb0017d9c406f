#include "whimbrel/core/image.h"

#include <algorithm>
#include <array>
#include <opencv2/imgcodecs.hpp>

#include "whimbrel/core/config_value.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/progress.h"

namespace whimbrel {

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
    throw InputError("cannot list the images in {}: {}", folder.string(), error.code().message());
  }
  std::ranges::sort(files, {}, [](const fs::path& path) -> const std::string& { return path.native(); });
  return files;
}

std::vector<fs::path> list_images(const fs::path& folder) {
  std::vector<fs::path> images = list_files(folder);
  std::erase_if(images, [](const fs::path& file) { return !has_image_extension(file); });
  return images;
}

cv::Mat decode_image(const fs::path& path, int opencv_flags) {
  std::string bytes = read_file(path);
  if (bytes.empty()) throw InputError("{} is empty", path.string());
  try {
    cv::Mat image =
        cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()), opencv_flags);
    if (!image.empty()) return image;
  } catch (const cv::Exception& error) {
    throw InputError("{} is damaged or too large: {}", path.string(), error.err);
  }
  throw InputError("{} is cut short, damaged or not an image", path.string());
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
  cv::imencode(path.extension().string(), image, bytes, options);
  write_file(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}, durable);
}

}  // namespace whimbrel
