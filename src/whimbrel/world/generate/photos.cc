#include <algorithm>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <set>

#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/text.h"
#include "whimbrel/world/generate.h"

namespace whimbrel {
namespace {

bool is_hdr(const fs::path& file) { return lower_case(file.extension().string()) == ".hdr"; }

// Sorted, so that a seed picks the same photo on every file system.
std::set<fs::path> photos_in(const fs::path& folder) {
  if (!fs::is_directory(folder))
    throw InputError("{} is not a folder; name a folder of photos", folder.string());
  const std::vector<fs::path> images = list_images(folder);
  std::set<fs::path> files(images.begin(), images.end());
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    if (is_hdr(file) && !is_hidden(file)) files.insert(file);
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
    for (const fs::path& file : photos_in(folder)) {
      const bool hdr = is_hdr(file);
      cv::Mat image = decode_image(file, cv::IMREAD_COLOR | (hdr ? cv::IMREAD_ANYDEPTH : 0));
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
