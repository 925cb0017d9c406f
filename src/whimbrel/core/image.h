#pragma once

// Training and inference both read and resize images here, so they cannot come to differ.

#include <opencv2/core/mat.hpp>
#include <vector>

#include "whimbrel/core/files.h"

namespace whimbrel {

// Whether the extension, in any letter case, is an image format's.
bool has_image_extension(const fs::path& path);

// What file managers, notebooks and archivers leave behind: names that start with a dot, __MACOSX and so on.
bool is_hidden(const fs::path& path);

// The files, or the images, in a folder and all below it, hidden ones left out, sorted by path.
std::vector<fs::path> list_files(const fs::path& folder);
std::vector<fs::path> list_images(const fs::path& folder);

// Any grey, colour, alpha or 16-bit image as 8-bit RGB, turned upright by its EXIF tag.
// Throws InputError if the file is empty, cut short or no image.
cv::Mat read_image(const fs::path& path);

// The same for data that is not a picture; the flags are cv::imread's.
cv::Mat decode_image(const fs::path& path, int opencv_flags);

// Names the unreadable files, given their errors. Throws InputError if they are too many to go on without.
void report_skipped(const std::vector<std::string>& errors, size_t file_count);

// In the format that the extension names, with OpenCV's channel order and `options`. See `write_file`.
void write_image(const fs::path& path, const cv::Mat& image, bool durable = true,
                 const std::vector<int>& options = {});

// Stretches the whole of an 8-bit image to `size`; each pixel is the mean of the area that it covers.
// An image of that size already is returned without a copy.
cv::Mat resize_area(const cv::Mat& image, cv::Size size);

}  // namespace whimbrel
