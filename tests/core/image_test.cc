#include "whimbrel/core/image.h"

#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "support/files.h"

namespace whimbrel {
namespace {

using testing::HasSubstr;

// The length of [low, high) that falls in pixel `index`.
double overlap(double low, double high, int index) {
  return std::max(0.0, std::min(high, index + 1.0) - std::max(low, 1.0 * index));
}

double area_mean(const cv::Mat& image, cv::Size size, int x, int y, int channel) {
  const double width = 1.0 * image.cols / size.width;
  const double height = 1.0 * image.rows / size.height;
  double sum = 0;
  for (int v = static_cast<int>(y * height); v < std::min<double>(image.rows, (y + 1) * height); ++v) {
    for (int u = static_cast<int>(x * width); u < std::min<double>(image.cols, (x + 1) * width); ++u) {
      sum += image.ptr(v, u)[channel] * overlap(x * width, (x + 1) * width, u) *
             overlap(y * height, (y + 1) * height, v);
    }
  }
  return sum / (width * height);
}

TEST(ResizeArea, GivesTheMeanOfEachPixelsArea) {
  const cv::Size size(16, 12);
  for (const cv::Size from :
       {cv::Size(80, 60), cv::Size(41, 31), cv::Size(7, 90), cv::Size(1, 1), cv::Size(16, 13)}) {
    for (const int channels : {1, 3, 4}) {
      cv::Mat padded(from + cv::Size(3, 0), CV_8UC(channels));
      cv::randu(padded, 0, 256);
      const cv::Mat image = padded.colRange(0, from.width);
      const cv::Mat resized = resize_area(image, size);
      for (int i = 0; i < size.area() * channels; ++i) {
        const int pixel = i / channels;
        ASSERT_NEAR(resized.data[i],
                    area_mean(image, size, pixel % size.width, pixel / size.width, i % channels), 1.5)
            << from;
      }
    }
  }
}

TEST(ResizeArea, KeepsWhiteWhiteAtAnyFactor) {
  const cv::Mat resized = resize_area(cv::Mat(1000, 1000, CV_8U, cv::Scalar(255)), {3, 2});
  EXPECT_EQ(cv::countNonZero(resized != 255), 0);
}

TEST(ReadImage, GivesRgbAndNamesBrokenFiles) {
  const TemporaryFolder folder;
  EXPECT_EQ(read_image(folder.write("a.ppm", "P6 1 1 255\n\x10\x20\x30")).at<cv::Vec3b>(0),
            cv::Vec3b(16, 32, 48));
  EXPECT_EQ(read_image(folder.write("b.pgm", "P5 1 1 65535\n\x40\x01")).at<cv::Vec3b>(0),
            cv::Vec3b(64, 64, 64));
  EXPECT_THAT(input_error_of([&] { read_image(folder.write("c.png", "")); }), HasSubstr("c.png is empty"));
  EXPECT_THAT(input_error_of([&] { read_image(folder.write("d.pgm", "P5 900000 900000 255\n")); }),
              HasSubstr("d.pgm"));
}

}  // namespace
}  // namespace whimbrel
