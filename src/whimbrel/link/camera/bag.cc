#include "whimbrel/link/camera/bag.h"

#include <map>
#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "whimbrel/core/child.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/image.h"
#include "whimbrel/core/image_bytes.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

constexpr int kIsRgb = -1;

struct Encoding {
  int channels;
  int conversion;
  int bytes = 1;  // Of a channel.
};

const std::map<std::string, Encoding> kEncodings = {{"rgb8", {3, kIsRgb}},
                                                    {"bgr8", {3, cv::COLOR_BGR2RGB}},
                                                    {"rgba8", {4, cv::COLOR_RGBA2RGB}},
                                                    {"bgra8", {4, cv::COLOR_BGRA2RGB}},
                                                    {"mono8", {1, cv::COLOR_GRAY2RGB}},
                                                    {"mono16", {1, cv::COLOR_GRAY2RGB, 2}},
                                                    {"rgb16", {3, kIsRgb, 2}},
                                                    {"bgr16", {3, cv::COLOR_BGR2RGB, 2}},
                                                    {"yuv422", {2, cv::COLOR_YUV2RGB_UYVY}},
                                                    {"uyvy", {2, cv::COLOR_YUV2RGB_UYVY}},
                                                    {"yuv422_yuy2", {2, cv::COLOR_YUV2RGB_YUY2}},
                                                    {"yuyv", {2, cv::COLOR_YUV2RGB_YUY2}},
                                                    {"bayer_rggb8", {1, cv::COLOR_BayerRGGB2RGB}},
                                                    {"bayer_bggr8", {1, cv::COLOR_BayerBGGR2RGB}},
                                                    {"bayer_gbrg8", {1, cv::COLOR_BayerGBRG2RGB}},
                                                    {"bayer_grbg8", {1, cv::COLOR_BayerGRBG2RGB}}};

// An unreadable compressed image is empty.
cv::Mat decode(const nlohmann::json& header, std::string& bytes) {
  auto* data = reinterpret_cast<uint8_t*>(bytes.data());
  if (header.contains("encoding")) {
    return rgb_from_ros(header["encoding"], {header["width"], header["height"]}, header["step"],
                        header["big_endian"], {data, bytes.size()});
  }
  try {
    return decode_image_bytes(bytes, "the image", cv::IMREAD_COLOR_RGB);
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

cv::Mat rgb_from_ros(const std::string& encoding, cv::Size size, size_t step, bool big_endian,
                     std::span<const uint8_t> bytes) {
  const auto found = kEncodings.find(encoding);
  if (found == kEncodings.end())
    throw InputError("images of the encoding '{}' cannot be read; use a colour or grey camera's topic",
                     encoding);
  const auto [channels, conversion, width] = found->second;
  if (size.empty() || step < size_t{1} * size.width * channels * width ||
      bytes.size() / step < static_cast<size_t>(size.height))
    throw InputError("an image message holds fewer bytes than its size needs");
  cv::Mat pixels(size, CV_8UC(channels * width), const_cast<uint8_t*>(bytes.data()), step);
  if (width == 2) {
    cv::Mat top_bytes;
    cv::extractChannel(pixels.reshape(2), top_bytes, big_endian ? 0 : 1);
    pixels = top_bytes.reshape(channels);
  }
  if (conversion == kIsRgb) return pixels.clone();
  cv::Mat rgb;
  cv::cvtColor(pixels, rgb, conversion);
  return rgb;
}

bool is_bag(const fs::path& path) {
  if (fs::is_directory(path)) return fs::exists(path / "metadata.yaml") && list_images(path).empty();
  const std::string extension = lower_case(path.extension());
  return extension == ".bag" || extension == ".mcap" || extension == ".db3";
}

// tools/bags.py sends a line of JSON before each image's bytes.
void read_bag(const fs::path& bag, const std::string& topic,
              const std::function<void(cv::Mat&, double, double)>& look) {
  Child reader(python_tool("bags", {fs::absolute(bag), topic}));
  size_t count = 0;
  std::vector<std::string> errors;
  for (std::string line = reader.read_line(); !line.empty(); line = reader.read_line(), ++count) {
    const auto header = nlohmann::json::parse(line);
    if (header.contains("error"))
      throw InputError("{}: {}", bag.string(), header["error"].get<std::string>());
    std::string bytes = reader.read(header["bytes"]);
    if (cv::Mat rgb = decode(header, bytes); rgb.empty()) {
      errors.push_back(fmt::format("{}: image {} cannot be decoded", bag.string(), count));
    } else {
      look(rgb, header["time_s"], header["frames_per_s"]);
    }
  }
  if (reader.wait().status != 0) throw JobError("{} could not be read to its end", bag.string());
  report_skipped(errors, count);
}

}  // namespace whimbrel
