#include <algorithm>
#include <cctype>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <set>

#include "whimbrel/core/error.h"
#include "whimbrel/world/generate.h"

namespace whimbrel {
namespace {

std::string extension_of(const fs::path& file) {
  std::string extension = file.extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

// Sorted, so that a seed picks the same photo on every file system.
std::set<fs::path> images_in(const fs::path& folder) {
  static const std::set<std::string> kExtensions = {".jpg", ".jpeg", ".png",  ".bmp",
                                                    ".tif", ".tiff", ".webp", ".hdr"};
  if (!fs::is_directory(folder))
    throw InputError("{} is not a folder; name a folder of photos", folder.string());
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (entry.is_regular_file() && !hidden && kExtensions.contains(extension_of(entry))) files.insert(entry);
  }
  if (files.empty()) {
    throw InputError("{} holds no photos; add JPEG, PNG, BMP, TIFF, WebP or HDR files", folder.string());
  }
  return files;
}

// Exposed for the upper half, which is what is seen of a sky. The median ignores the sun.
cv::Mat expose(const cv::Mat& radiance) {
  const cv::Mat upper = radiance.rowRange(0, (radiance.rows + 1) / 2).reshape(1);
  std::vector<float> values(upper.begin<float>(), upper.end<float>());
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  cv::Mat rgb;
  cv::pow(radiance * (0.4 / std::max(*middle, 1e-6F)), 1 / 2.2, rgb);
  rgb.convertTo(rgb, CV_8U, 255);
  return rgb;
}

}  // namespace

Photos load_photos(const std::vector<fs::path>& folders) {
  Photos photos;
  for (const fs::path& folder : folders) {
    for (const fs::path& file : images_in(folder)) {
      const bool hdr = extension_of(file) == ".hdr";
      cv::Mat image = cv::imread(file.string(), cv::IMREAD_COLOR | (hdr ? cv::IMREAD_ANYDEPTH : 0));
      if (image.empty()) throw InputError("{} is not an image that can be read; remove it", file.string());
      cv::cvtColor(image, image, cv::COLOR_BGR2RGB);
      const bool panorama = hdr || image.cols == 2 * image.rows;
      const int side = panorama ? 2048 : 512;
      if (std::max(image.cols, image.rows) > side)
        cv::resize(image, image, {side, side}, 0, 0, cv::INTER_AREA);
      if (image.depth() == CV_32F) image = expose(image);
      (panorama ? photos.panoramas : photos.textures).push_back(std::make_shared<Texture>(image));
    }
  }
  return photos;
}

}  // namespace whimbrel
